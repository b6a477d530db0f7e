//! Offsets with their leaders' epochs, which rdkafka does not expose.

#![allow(unsafe_code)]

use rdkafka::bindings::{
    rd_kafka_message_leader_epoch, rd_kafka_topic_partition_get_leader_epoch, rd_kafka_topic_partition_set_leader_epoch,
};
use rdkafka::message::BorrowedMessage;
use rdkafka::{Message, Offset, TopicPartitionList};

use super::Partition;

/// A place in a partition. By the epoch, its next reader can tell if the log has been cut since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub offset: i64,
    /// It is -1 if it is not known.
    pub leader_epoch: i32,
}

impl Mark {
    pub(super) fn of(message: &BorrowedMessage<'_>) -> Self {
        // SAFETY: the message is alive, and a consumer has received it.
        Self { offset: message.offset(), leader_epoch: unsafe { rd_kafka_message_leader_epoch(message.ptr()) } }
    }

    /// The place after the record that is here.
    pub fn after(self) -> Self {
        Self { offset: self.offset + 1, ..self }
    }
}

pub(super) fn list_of<'a>(marks: impl IntoIterator<Item = (&'a Partition, Mark)>) -> TopicPartitionList {
    let mut list = TopicPartitionList::new();
    for ((topic, number), Mark { offset, leader_epoch }) in marks {
        if list.add_partition(topic, number.cast_signed()).set_offset(Offset::Offset(offset)).is_ok() {
            // SAFETY: the list is ours alone, and its last element is the one that was just added.
            unsafe {
                rd_kafka_topic_partition_set_leader_epoch((*list.ptr()).elems.add(list.count() - 1), leader_epoch)
            }
        }
    }
    list
}

/// Leaves out the partitions that have no offset.
pub(super) fn marks_in(list: &TopicPartitionList) -> Vec<(Partition, Mark)> {
    let marks = list.elements().into_iter().enumerate().filter_map(|(index, element)| {
        let Offset::Offset(offset) = element.offset() else { return None };
        // SAFETY: the list is alive, and has an element at this index.
        let leader_epoch = unsafe { rd_kafka_topic_partition_get_leader_epoch((*list.ptr()).elems.add(index)) };
        Some(((element.topic().to_owned(), element.partition().cast_unsigned()), Mark { offset, leader_epoch }))
    });
    marks.collect()
}
