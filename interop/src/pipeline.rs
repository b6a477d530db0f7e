//! Kafka to topology to Kafka, while a worker is killed and the broker is restarted.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tuplewire::kafka::{
    BytesSerde, Consumer, IntegerSerde, KafkaBolt, KafkaSpout, Producer, ProducerRecord, Properties,
};
use tuplewire::topology::{Config, FileSink, Result, Topology, Tuple};

use crate::broker::{Broker, Owned, member};

const RECORDS: i32 = 9000;

/// With a directory, it has checkpoints there, and writes the numbers to files too.
pub fn topology(address: String, directory: Option<PathBuf>) -> Result<()> {
    let name = if directory.is_some() { "checkpointed" } else { "plain" };
    let (reading, writing) = (member(&address, name), Properties::from([("bootstrap.servers", address)]));
    let mut topology = Topology::builder("copy");
    let spout = topology.spout("in", 2, move |_| {
        let consumer = Consumer::new(&reading, BytesSerde, IntegerSerde)?;
        consumer.subscribe(["in"])?;
        Ok(KafkaSpout::new(consumer, |record| Ok(record.value.map(|number| (number,)))))
    });
    spout.emits(["number"]);
    // Slow, so that records are under way when the faults come. The key tells the test whom to kill.
    let translate = move |tuple: &Tuple| {
        std::thread::sleep(Duration::from_millis(2));
        Ok(ProducerRecord::to(name).key(std::process::id() as i32).value(tuple.get::<i32>("number")?))
    };
    topology
        .bolt("out", 2, move |_| Ok(KafkaBolt::new(Producer::new(&writing, IntegerSerde, IntegerSerde)?, translate)))
        .shuffle("in");
    let mut config = Config::default().workers(2).restarts(5);
    if let Some(directory) = directory {
        config = config.checkpoints(directory.join("state"), Duration::from_millis(200));
        let format = |tuple: &Tuple, out: &mut Vec<u8>| Ok(writeln!(out, "{}", tuple.get::<i32>("number")?)?);
        topology.bolt("files", 2, move |task| FileSink::open(task, directory.join("output"), format)).shuffle("in");
    }
    println!("{}", topology.build()?.run(config)?);
    Ok(())
}

pub fn loses_nothing(broker: &mut Broker) -> Result<()> {
    let producer = broker.producer()?;
    for bytes in (0..RECORDS).map(|number| number.to_be_bytes().to_vec()) {
        producer.send(&ProducerRecord::to("in").key(bytes.clone()).value(bytes))?;
    }
    producer.flush()?;
    let read = copy(broker, "plain", None)?;
    println!("all {RECORDS} records came through a killed worker and a restarted broker, in {read} deliveries");

    let directory = tempfile::tempdir()?;
    let read = copy(broker, "checkpointed", Some(directory.path()))?;
    let mut written = Vec::new();
    for file in directory.path().join("output").read_dir()? {
        written.extend(std::fs::read_to_string(file?.path())?.lines().map(|line| line.parse::<i32>().ok()));
    }
    written.sort();
    assert!(written.into_iter().eq((0..RECORDS).map(Some)), "the files do not have each record once");
    println!("with checkpoints, files got each record once through the same faults, and Kafka got {read} deliveries");
    Ok(())
}

/// Returns how many records had come to the topic when it had all.
fn copy(broker: &mut Broker, topic: &str, directory: Option<&Path>) -> Result<u32> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut launcher = Owned(command.args(["topology", &broker.address]).args(directory).spawn()?);
    let (mut missing, mut read) = (BTreeSet::from_iter(0..RECORDS), 0);
    let number = |bytes: Option<Vec<u8>>| {
        bytes.and_then(|bytes| bytes.try_into().ok()).map(i32::from_be_bytes).ok_or("not a number")
    };
    for record in broker.records(topic)? {
        read += 1;
        match missing.remove(&number(record.value)?).then_some(missing.len()) {
            Some(8000) => kill_process(Pid::from_raw(number(record.key)?).ok_or("not a process")?, Signal::KILL)?,
            Some(5000) => broker.restart()?,
            Some(0) => break,
            _ => {}
        }
    }
    kill_process(Pid::from_child(&launcher.0), Signal::TERM)?;
    assert!(launcher.0.wait()?.success(), "the topology does not drain");
    Ok(read)
}
