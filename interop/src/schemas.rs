//! A consumer reads a producer that is newer than itself, through the schema topic.

use std::time::Duration;

use tuplewire::kafka::{Consumer, ErrorKind, Producer, ProducerRecord, RegistrySerde, TopicStore, VoidSerde};
use tuplewire::topology::Result;
use tuplewire::{Codec, DecodeOwned, Registry, SchemaStore};

use crate::broker::{Broker, eventually, member};

#[derive(Codec, Debug, PartialEq)]
struct OldOrder {
    id: u32,
}

#[derive(Codec)]
struct NewOrder {
    note: Option<String>,
    id: u32,
}

fn store(broker: &Broker, topic: &str) -> Result<TopicStore> {
    Ok(TopicStore::new(&member(&broker.address, "billing"), topic)?)
}

fn registry<T: DecodeOwned + Send + 'static>(store: TopicStore) -> Result<Registry> {
    Ok(Registry::builder().register_as::<T>("Order").schema_store(store).build()?)
}

fn produce<T: DecodeOwned + Send + 'static>(broker: &Broker, order: T) -> Result<Vec<u8>> {
    let registry = registry::<T>(store(broker, "schemas")?)?;
    let message = registry.encode(&order)?;
    let properties = [("bootstrap.servers", &broker.address)].into();
    let producer = Producer::new(&properties, VoidSerde, RegistrySerde::new(&registry))?;
    producer.send(&ProducerRecord::to("evolving").value(order))?.wait()?;
    Ok(message)
}

pub fn reach_an_old_consumer(broker: &mut Broker) -> Result<()> {
    // A reader must not have the broker create the topic, which would then not be compacted.
    for _ in 0..2 {
        let missing = store(broker, "schemas")?.get("0").expect_err("the topic is not there yet");
        assert!(missing.to_string().contains("does not exist"), "{missing}");
    }

    let old = RegistrySerde::new(&registry::<OldOrder>(store(broker, "schemas")?)?);
    let mut consumer = Consumer::<(), OldOrder>::new(&member(&broker.address, "billing"), VoidSerde, old)?;
    consumer.subscribe(["evolving"])?;
    let mut next = || {
        eventually("a record", || match consumer.poll(Duration::from_secs(1)) {
            Err(error) if error.kind() == ErrorKind::Unavailable => None,
            outcome => outcome.transpose(),
        })
    };
    produce(broker, OldOrder { id: 1 })?;
    assert_eq!(next()?.value, Some(OldOrder { id: 1 }));
    // This writer finds the topic, and so checks that the first one has made it compacted.
    let message = produce(broker, NewOrder { note: Some("rush".into()), id: 2 })?;
    assert_eq!(next()?.value, Some(OldOrder { id: 2 }));
    drop(consumer);

    let expiring = store(broker, "evolving")?.put("0", "text").expect_err("the topic deletes its records");
    assert!(expiring.to_string().contains("`cleanup.policy` is `delete`"), "{expiring}");
    let largest = "x".repeat(4 << 20);
    store(broker, "schemas")?.put("0", &largest)?;
    assert!(store(broker, "schemas")?.get("0")? == Some(largest));

    let reader = registry::<OldOrder>(store(broker, "schemas")?.timeout(Duration::from_secs(3)))?;
    let may_pass = |error: &tuplewire::Error| error.kind() == tuplewire::ErrorKind::Unavailable;
    broker.kill();
    assert!(reader.decode::<OldOrder>(&message).is_err_and(|error| may_pass(&error)));
    broker.restart()?;
    let read = eventually("the schema", || {
        Some(reader.decode::<OldOrder>(&message)).filter(|it| !it.as_ref().is_err_and(may_pass))
    });
    assert_eq!(read?, OldOrder { id: 2 });
    println!("an old consumer read a new producer through the schema topic, also after the broker was killed");
    Ok(())
}
