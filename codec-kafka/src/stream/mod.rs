//! Kafka at both ends of a topology.

mod assignment;
mod bolt;
mod feed;
mod keeper;
mod lag;
mod ledger;
mod spout;
mod times;

pub use bolt::KafkaBolt;
pub use spout::{KafkaSpout, Undecodable};
