//! Kafka at both ends of a topology.

mod assignment;
mod bolt;
mod feed;
mod lag;
mod ledger;
mod poller;
mod spout;
mod times;

pub use bolt::KafkaBolt;
pub use spout::{KafkaSpout, Undecodable};
