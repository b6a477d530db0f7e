//! What the spout needs of a consumer beyond polling: to choose partitions and offsets, and to know how far it is.

use std::collections::BTreeMap;
use std::time::Duration;

use rdkafka::consumer::Consumer as _;
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::{Offset, TopicPartitionList};

use super::context::partitions_in;
use super::native::failure;
use super::{Mark, Member, Partition, end_offsets, leader_epochs};
use crate::{Error, ErrorKind, Result};

/// A spout must return from `next` for a checkpoint to end.
const PATIENCE: Duration = Duration::from_secs(2);

const RESET: &str = "auto.offset.reset";

impl Member {
    /// A consumer like this one outside the group, and the topics that this one has subscribed to.
    pub fn without_group(&self) -> Result<(Self, Vec<String>)> {
        let subscription = self.client.subscription().map_err(failure)?;
        // A new client has no rebalance under way. It must not skip records that have been deleted.
        let client = Self::new(self.config.clone().set(RESET, "error").clone())?.client;
        let topics = subscription.elements().iter().map(|element| element.topic().to_owned()).collect();
        Ok((Self { client, config: self.config.clone() }, topics))
    }

    /// `hand_over` says where a partition's next owner is to resume. That is committed before a rebalance goes on.
    pub fn on_revoke(&self, hand_over: impl Fn(&Partition) -> Option<Mark> + Send + Sync + 'static) {
        let _ = self.client.context().on_revoke.set(Box::new(hand_over));
    }

    pub fn heartbeat_interval(&self) -> Option<Duration> {
        self.config.get("heartbeat.interval.ms")?.parse().ok().map(Duration::from_millis)
    }

    /// It is zero for a topic that is not there yet.
    pub fn partition_count(&self, topic: &str) -> Result<u32> {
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
    pub fn first_offset(&self, partition: &Partition, is_added: bool) -> Result<i64> {
        let ends = self.client.fetch_watermarks(&partition.0, partition.1.cast_signed(), PATIENCE);
        let (low, high) = ends.map_err(|why| self.explain(why))?;
        if is_added { Ok(low) } else { self.offset_of_group(partition, (low, high)) }
    }

    fn offset_of_group(&self, partition @ (topic, number): &Partition, ends: (i64, i64)) -> Result<i64> {
        self.start_within(ends, self.ask_committed([partition])?.remove(partition)).ok_or_else(|| {
            Error::new(
                ErrorKind::Config,
                format_args!("the group has no offset for partition {number} of {topic:?}, and `{RESET}` gives none"),
            )
        })
    }

    /// Where reading starts in a partition with this first and next offset, if it is `wanted` to start there.
    pub fn start_within(&self, (low, high): (i64, i64), wanted: Option<i64>) -> Option<i64> {
        wanted.filter(|offset| (low..=high).contains(offset)).or(match self.config.get(RESET) {
            Some("latest" | "largest" | "end") => Some(high),
            Some("error") => None,
            _ => Some(low),
        })
    }

    /// Waits for the brokers to tell the group's offsets.
    pub fn ask_committed<'a>(&self, of: impl IntoIterator<Item = &'a Partition>) -> Result<BTreeMap<Partition, i64>> {
        self.offsets_in(self.client.committed_offsets(list_of(of), PATIENCE))
    }

    /// Waits for the brokers to tell the next offset of each partition.
    pub fn ask_ends<'a>(&self, of: impl IntoIterator<Item = &'a Partition>) -> Result<BTreeMap<Partition, i64>> {
        // The question waits behind a fetch that is under way.
        let fetch_wait = self.config.get("fetch.wait.max.ms").and_then(|it| it.parse().ok()).unwrap_or(0);
        let timeout = PATIENCE + Duration::from_millis(fetch_wait);
        let mut list = list_of(of);
        self.offsets_in(list.set_all_offsets(Offset::End).and_then(|()| self.client.offsets_for_times(list, timeout)))
    }

    /// The first and the next offset, as the last fetch has told them.
    pub fn fetched_ends(&self, partition: &Partition) -> Option<(i64, i64)> {
        end_offsets::cached(&self.client, partition).map(|(low, high)| (low.max(0), high))
    }

    /// The offsets that [`assign`](Self::assign) was given.
    pub fn assigned_offsets(&self) -> Result<BTreeMap<Partition, i64>> {
        self.offsets_in(self.client.assignment())
    }

    fn offsets_in(&self, answer: KafkaResult<TopicPartitionList>) -> Result<BTreeMap<Partition, i64>> {
        let marks = leader_epochs::marks_in(&answer.map_err(|why| self.explain(why))?);
        Ok(marks.into_iter().map(|(partition, mark)| (partition, mark.offset)).collect())
    }

    pub fn assign(&self, (topic, number): &Partition, offset: i64) -> Result<()> {
        let mut partitions = TopicPartitionList::new();
        let added = partitions.add_partition_offset(topic, number.cast_signed(), Offset::Offset(offset));
        added.and_then(|()| self.client.incremental_assign(&partitions)).map_err(failure)
    }

    pub fn assigned(&self) -> Result<Vec<Partition>> {
        Ok(partitions_in(&self.client.assignment().map_err(failure)?))
    }

    pub fn has_joined(&self) -> bool {
        self.client.context().has_joined.load(std::sync::atomic::Ordering::Relaxed)
    }

    /// A pause outlasts rebalances. It drops what has been fetched ahead, and a resumption fetches that again.
    pub fn set_paused<'a>(&self, partitions: impl IntoIterator<Item = &'a Partition>, is_paused: bool) -> Result<()> {
        let list = list_of(partitions);
        if is_paused { self.client.pause(&list) } else { self.client.resume(&list) }.map_err(failure)
    }

    /// Whether the brokers have nothing more for it. `start` is where it began, if not where the group would.
    pub fn is_caught_up(&self, partition: &Partition, start: Option<i64>) -> Result<bool> {
        let Some((low, high)) = self.fetched_ends(partition) else { return Ok(false) };
        let reached = self.reached().into_iter().find(|(other, _)| other == partition).map(|(_, mark)| mark.offset);
        let reached = match reached.or(start) {
            Some(reached) => reached,
            None => self.offset_of_group(partition, (low, high))?,
        };
        Ok(reached.max(low) >= high)
    }
}

fn list_of<'a>(partitions: impl IntoIterator<Item = &'a Partition>) -> TopicPartitionList {
    let mut list = TopicPartitionList::new();
    for (topic, number) in partitions {
        list.add_partition(topic, number.cast_signed());
    }
    list
}
