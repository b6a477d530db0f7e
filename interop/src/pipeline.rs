//! Kafka to topology to Kafka, while a worker is killed and the broker is restarted.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tuplewire::kafka::{
    BytesSerde, Consumer, IntegerSerde, KafkaBolt, KafkaSpout, Producer, ProducerRecord, Properties,
};
use tuplewire::topology::{Config, Result, Topology, Tuple};

use crate::broker::{Broker, Owned, member};

const RECORDS: i32 = 9000;

pub fn topology(address: String) -> Result<()> {
    let (reading, writing) = (member(&address, "topology"), Properties::from([("bootstrap.servers", address)]));
    let mut topology = Topology::builder("copy");
    let spout = topology.spout("in", 2, move |_| {
        let consumer = Consumer::new(&reading, BytesSerde, IntegerSerde)?;
        consumer.subscribe(["in"])?;
        Ok(KafkaSpout::new(consumer, |record| Ok(record.value.map(|number| (number,)))))
    });
    spout.emits(["number"]);
    // Slow, so that records are under way when the faults come. The key tells the test whom to kill.
    let translate = |tuple: &Tuple| {
        std::thread::sleep(Duration::from_millis(2));
        Ok(ProducerRecord::to("out").key(std::process::id() as i32).value(tuple.get::<i32>("number")?))
    };
    topology
        .bolt("out", 2, move |_| Ok(KafkaBolt::new(Producer::new(&writing, IntegerSerde, IntegerSerde)?, translate)))
        .shuffle("in");
    println!("{}", topology.build()?.run(Config::default().workers(2).restarts(5))?);
    Ok(())
}

pub fn loses_nothing(broker: &mut Broker) -> Result<()> {
    let producer = broker.producer()?;
    for bytes in (0..RECORDS).map(|number| number.to_be_bytes().to_vec()) {
        producer.send(&ProducerRecord::to("in").key(bytes.clone()).value(bytes))?;
    }
    producer.flush()?;
    let mut launcher = Owned(Command::new(std::env::current_exe()?).args(["topology", &broker.address]).spawn()?);
    let (mut missing, mut read) = (BTreeSet::from_iter(0..RECORDS), 0);
    let number = |bytes: Option<Vec<u8>>| {
        bytes.and_then(|bytes| bytes.try_into().ok()).map(i32::from_be_bytes).ok_or("not a number")
    };
    for record in broker.records("out")? {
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
    println!("all {RECORDS} records came through a killed worker and a restarted broker, in {read} deliveries");
    Ok(())
}
