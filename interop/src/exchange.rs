//! Each side reads what the other wrote, and both send the same keys.

use tuplewire::kafka::{ProducerRecord, partition};
use tuplewire::topology::Result;

use crate::broker::{Broker, PARTITIONS};
use crate::cases::{self, hex_text, random_bytes};

const KEYS: usize = 10_000;

pub fn with_java(broker: &Broker) -> Result<()> {
    let (cases, producer, random) = (cases::all()?, broker.producer()?, &mut fastrand::Rng::with_seed(3));
    let keys: Vec<_> = (0..KEYS).map(|_| random_bytes(random)).collect();
    for case in &cases {
        producer.send(
            &case.bytes.iter().cloned().fold(ProducerRecord::to("from-rust").partition(0), ProducerRecord::value),
        )?;
    }
    for key in &keys {
        producer.send(&ProducerRecord::to("keys").key(key.clone()))?;
    }
    producer.flush()?;

    let directory = broker.directory.path();
    std::fs::write(
        directory.join("cases"),
        cases.iter().map(|case| format!("{} {}\n", case.choice, case.text)).collect::<String>(),
    )?;
    std::fs::write(directory.join("keys"), keys.iter().map(|key| hex_text(key) + "\n").collect::<String>())?;
    assert!(broker.java("Peer").args([&broker.address, "cases", "keys"]).status()?.success(), "Java disagrees");

    for (case, record) in cases.iter().zip(broker.records("from-java")?) {
        assert_eq!((case.read)(record.value.as_deref())?, case.text, "{}", case.choice);
    }
    for record in broker.records("keys")?.take(2 * KEYS) {
        assert_eq!(record.metadata.partition, partition(&record.key.ok_or("a key is lost")?, PARTITIONS));
    }
    println!("{} values are the same in both directions, and {KEYS} keys land on the same partitions", cases.len());
    Ok(())
}
