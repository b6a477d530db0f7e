//! A worker that makes its own `MockCluster` is warned. With the advice followed, the launcher sees its records.

use std::process::Command;
use std::time::Duration;

use tuplewire_kafka::{
    Consumer, IntegerSerde, KafkaBolt, MockCluster, Producer, ProducerRecord, Properties, VoidSerde,
};
use tuplewire_topology::{Config, Result, Topology, is_worker};

fn write_from_a_worker(properties: Properties, config: Config) -> Result<()> {
    let mut topology = Topology::builder("mock");
    topology.spout_of("source", [(7,)]).emits(["number"]);
    let writer = topology.bolt("writer", 1, move |_| {
        let producer = Producer::new(&properties, VoidSerde, IntegerSerde)?;
        Ok(KafkaBolt::new(producer, |tuple| Ok(ProducerRecord::to("out").value(tuple.get(0)?))))
    });
    writer.shuffle("source");
    topology.build()?.run(config)?;
    Ok(())
}

fn mistaken() -> Result<()> {
    let cluster = MockCluster::new()?;
    write_from_a_worker(cluster.properties(), Config::default())
}

fn advised() -> Result<()> {
    if is_worker() {
        let properties = Properties::new().set("bootstrap.servers", std::env::var("MOCK_ADDRESS")?);
        return write_from_a_worker(properties, Config::default());
    }
    let cluster = MockCluster::new()?;
    let properties = cluster.properties();
    let config = Config::default().worker_env("MOCK_ADDRESS", properties.get("bootstrap.servers").unwrap());
    write_from_a_worker(properties.clone(), config)?;

    let mut consumer = Consumer::new(&properties.set("group.id", "group"), VoidSerde, IntegerSerde)?;
    consumer.subscribe(["out"])?;
    assert_eq!(consumer.poll(Duration::from_secs(90))?.unwrap().value, Some(7));
    Ok(())
}

fn warnings_of(program: &str) -> Result<String> {
    let output = Command::new(std::env::current_exe()?).env("MOCK_PROGRAM", program).output()?;
    let warnings = String::from_utf8(output.stderr)?;
    assert!(output.status.success(), "{warnings}");
    Ok(warnings)
}

fn main() -> Result<()> {
    match std::env::var("MOCK_PROGRAM").as_deref() {
        Ok("mistaken") => mistaken(),
        Ok(_) => advised(),
        Err(_) => {
            assert!(warnings_of("mistaken")?.contains("`Config::worker_env`"));
            assert!(!warnings_of("advised")?.contains("MockCluster"));
            Ok(())
        }
    }
}
