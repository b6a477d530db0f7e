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
mod mock;
mod native;
mod producer;
mod record;
mod store;

pub use consumer::Consumer;
#[cfg(feature = "topology")]
pub(crate) use context::Partition;
pub use delivery::Delivery;
pub use mock::MockCluster;
pub use producer::Producer;
pub use record::{ConsumerRecord, ProducerRecord, RecordMetadata};
pub use store::TopicStore;
