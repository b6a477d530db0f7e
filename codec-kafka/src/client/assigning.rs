//! What the spout needs of a consumer beyond polling: to choose partitions and offsets, and to know how far it is.

use std::time::Duration;

use rdkafka::consumer::Consumer as _;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{Offset, TopicPartitionList};

use super::context::{Context, Partition};
use super::native::failure;
use super::{Consumer, end_offsets};
use crate::{Error, ErrorKind, Result};

/// A spout must return from `next` for a checkpoint to end.
const PATIENCE: Duration = Duration::from_secs(2);

const RESET: &str = "auto.offset.reset";

impl<K, V> Consumer<K, V> {
    /// Leaves the group, and returns the topics that it had subscribed to.
    pub(crate) fn leave_group(&mut self) -> Result<Vec<String>> {
        let subscription = self.client.subscription().map_err(failure)?;
        // A new client has no rebalance under way. It must not skip records that have been deleted.
        self.client =
            self.config.clone().set(RESET, "error").create_with_context(Context::default()).map_err(failure)?;
        Ok(subscription.elements().iter().map(|element| element.topic().to_owned()).collect())
    }

    /// It is zero for a topic that is not there yet.
    pub(crate) fn partition_count(&self, topic: &str) -> Result<u32> {
        let metadata = self.client.fetch_metadata(Some(topic), PATIENCE).map_err(|why| self.explain(why))?;
        let Some(found) = metadata.topics().first() else { return Ok(0) };
        match found.error().map(RDKafkaErrorCode::from) {
            None | Some(RDKafkaErrorCode::UnknownTopicOrPartition | RDKafkaErrorCode::LeaderNotAvailable) => {
                Ok(found.partitions().len() as u32)
            }
            Some(code) => {
                Err(self.explain(KafkaError::MetadataFetch(code)).within(format_args!("the topic {topic:?}")))
            }
        }
    }

    /// Where the group would start. A partition that `is_added` to a topic which was being read starts at its beginning.
    pub(crate) fn first_offset(&self, partition: &Partition, is_added: bool) -> Result<i64> {
        let ends = self.client.fetch_watermarks(&partition.0, partition.1.cast_signed(), PATIENCE);
        let (low, high) = ends.map_err(|why| self.explain(why))?;
        if is_added { Ok(low) } else { self.offset_of_group(partition, (low, high)) }
    }

    fn offset_of_group(&self, (topic, number): &Partition, (low, high): (i64, i64)) -> Result<i64> {
        let mut wanted = TopicPartitionList::new();
        wanted.add_partition(topic, number.cast_signed());
        let committed = self.client.committed_offsets(wanted, PATIENCE).map_err(|why| self.explain(why))?;
        let committed = committed.elements().first().and_then(|element| element.offset().to_raw());
        match (committed.filter(|offset| (low..=high).contains(offset)), self.config.get(RESET)) {
            (Some(offset), _) => Ok(offset),
            (None, Some("latest" | "largest" | "end")) => Ok(high),
            (None, Some("error")) => Err(Error::new(
                ErrorKind::Config,
                format_args!("the group has no offset for partition {number} of {topic:?}, and `{RESET}` gives none"),
            )),
            (None, _) => Ok(low),
        }
    }

    pub(crate) fn assign(&self, (topic, number): &Partition, offset: i64) -> Result<()> {
        let mut partitions = TopicPartitionList::new();
        let added = partitions.add_partition_offset(topic, number.cast_signed(), Offset::Offset(offset));
        added.and_then(|()| self.client.incremental_assign(&partitions)).map_err(failure)
    }

    /// For each partition that it has read from, the offset after all that polls have returned or passed over.
    pub(crate) fn reached_offsets(&self) -> Vec<(Partition, i64)> {
        let Ok(positions) = self.client.position() else { return Vec::new() };
        let reached = positions.elements().into_iter().filter_map(|element| match element.offset() {
            Offset::Offset(offset) => Some(((element.topic().to_owned(), element.partition().cast_unsigned()), offset)),
            _ => None,
        });
        reached.collect()
    }

    pub(crate) fn assigned(&self) -> Result<Vec<Partition>> {
        let assignment = self.client.assignment().map_err(failure)?;
        Ok(assignment.elements().iter().map(|it| (it.topic().to_owned(), it.partition().cast_unsigned())).collect())
    }

    /// Whether the brokers have nothing more for it. `start` is where it began, if not where the group would.
    pub(crate) fn is_caught_up(&self, partition: &Partition, start: Option<i64>) -> Result<bool> {
        let Some((low, high)) = end_offsets::cached(&self.client, partition) else { return Ok(false) };
        let reached =
            self.reached_offsets().into_iter().find(|(other, _)| other == partition).map(|(_, offset)| offset);
        let reached = match reached.or(start) {
            Some(reached) => reached,
            None => self.offset_of_group(partition, (low.max(0), high))?,
        };
        Ok(reached.max(low) >= high)
    }

    fn explain(&self, error: KafkaError) -> Error {
        self.client.context().explain(error)
    }
}
