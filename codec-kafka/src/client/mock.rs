//! Librdkafka's embedded broker.

use std::fmt;

use rdkafka::producer::DefaultProducerContext;

use super::native::failure;
use crate::{Properties, Result};

/// A broker inside this process, on a loopback port, for tests and examples. It keeps only the
/// last few megabytes of each partition.
pub struct MockCluster(rdkafka::mocking::MockCluster<'static, DefaultProducerContext>);

impl MockCluster {
    /// Starts one broker.
    ///
    /// # Errors
    /// If it cannot listen.
    pub fn new() -> Result<Self> {
        if tuplewire_core::internal::is_worker_process() {
            tuplewire_core::warn(
                "this worker has made a `MockCluster` of its own, whose records no other process sees; \
                 make one in the launcher, and pass its address on with `Config::worker_env`",
            );
        }
        rdkafka::mocking::MockCluster::new(1).map(Self).map_err(failure)
    }

    /// Properties with its address as `bootstrap.servers`.
    pub fn properties(&self) -> Properties {
        Properties::new().set("bootstrap.servers", self.0.bootstrap_servers())
    }

    /// Creates a topic. One that is used without this gets four partitions.
    ///
    /// # Errors
    /// If it exists.
    pub fn create_topic(&self, topic: &str, partitions: u32) -> Result<()> {
        self.0.create_topic(topic, partitions.cast_signed(), 1).map_err(failure)
    }

    /// Takes the broker off the network, or brings it back with its records.
    ///
    /// # Errors
    /// If it cannot listen again.
    pub fn set_reachable(&self, reachable: bool) -> Result<()> {
        if reachable { self.0.broker_up(1) } else { self.0.broker_down(1) }.map_err(failure)
    }
}

impl fmt::Debug for MockCluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MockCluster").field(&self.0.bootstrap_servers()).finish()
    }
}
