//! Typed clients. The network is librdkafka's.

#[cfg(feature = "topology")]
mod assigning;
mod config;
mod consumer;
mod context;
mod delivery;
#[cfg(feature = "topology")]
mod end_offsets;
mod headers;
mod leader_epochs;
mod member;
mod mock;
mod native;
mod producer;
mod record;
mod store;
mod warnings;

pub use consumer::Consumer;
pub(crate) use context::Partition;
pub use delivery::Delivery;
pub(crate) use leader_epochs::Mark;
pub(crate) use member::{Member, Raw};
pub use mock::MockCluster;
pub use producer::Producer;
pub use record::{ConsumerRecord, ProducerRecord, RecordMetadata};
pub use store::TopicStore;
