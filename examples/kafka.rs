//! Sends a person through Kafka with a hand-written serializer that the properties choose, and
//! reads it back. It uses an embedded broker, unless it is given the address of a real one.

use std::time::{Duration, Instant};

use tuplewire::kafka::{
    Consumer, Deserializer, ErrorKind, Headers, MockCluster, Producer, ProducerRecord, Properties, Result, Serdes,
    Serializer,
};
use tuplewire::{CodecFor, Reader, Registry, Value, Writer};

const TOPIC: &str = "tuplewire-people";

#[derive(Clone, Debug)]
struct Person {
    age: u32,
    name: String,
}

/// A serializer may write any bytes. This one goes through a guarded codec, so it cannot miss a new field.
#[derive(Clone)]
struct PersonSerde(Registry);

#[tuplewire::codec(carries(age, name))]
impl CodecFor<Person> for PersonSerde {
    fn encode(person: &Person, out: &mut Writer) -> tuplewire::Result<()> {
        out.put(&(person.age, &person.name))
    }

    fn decode(input: &mut Reader) -> tuplewire::Result<Person> {
        Ok(Person { age: input.get()?, name: input.get()? })
    }
}

impl Serializer<Person> for PersonSerde {
    fn serialize(&self, _: &str, _: &mut Headers, person: Option<&Person>) -> Result<Option<Vec<u8>>> {
        Ok(person.map(|person| self.0.encode_any(&Value::new(person.clone()))).transpose()?)
    }
}

impl Deserializer<Person> for PersonSerde {
    fn deserialize(&self, _: &str, _: &Headers, bytes: Option<&[u8]>) -> Result<Option<Person>> {
        let refusal = |value| tuplewire::kafka::Error::custom(format_args!("{value:?} is not a person"));
        bytes.map(|bytes| self.0.decode_any(bytes)?.downcast().map_err(refusal)).transpose()
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let (common, _embedded) = match std::env::args().nth(1) {
        Some(address) => (Properties::new().set("bootstrap.servers", address), None),
        None => MockCluster::new().map(|cluster| (cluster.properties(), Some(cluster)))?,
    };
    let serde = PersonSerde(Registry::builder().register_with::<Person, PersonSerde>().build()?);
    let serdes =
        Serdes::new().with_serializer("PersonSerializer", serde.clone()).with_deserializer("PersonDeserializer", serde);

    let properties = (common.clone().set("delivery.timeout.ms", 20_000))
        .set("key.serializer", "org.apache.kafka.common.serialization.StringSerializer")
        .set("value.serializer", "PersonSerializer");
    let record =
        ProducerRecord::to(TOPIC).key("xiaoxi".to_owned()).value(Person { age: 100, name: "xiaoxi".to_owned() });
    let sent = Producer::from_properties(&properties, &serdes)?.send(&record)?.wait()?;
    println!("sent {sent:?}");

    let properties = (common.set("group.id", "tuplewire-example").set("auto.offset.reset", "earliest"))
        .set("key.deserializer", "org.apache.kafka.common.serialization.StringDeserializer")
        .set("value.deserializer", "PersonDeserializer");
    let mut consumer = Consumer::<String, Person>::from_properties(&properties, &serdes)?;
    let start = Instant::now();
    consumer.subscribe([TOPIC])?;
    while start.elapsed() < Duration::from_secs(60) {
        match consumer.poll(Duration::from_secs(1)) {
            Ok(Some(record))
                if (record.metadata.partition, record.metadata.offset) == (sent.partition, sent.offset) =>
            {
                println!("read {:?}", record.value);
                return Ok(());
            }
            Err(error) if error.kind() != ErrorKind::Unavailable => return Err(error.into()),
            _ => {}
        }
    }
    Err("the record did not come back within a minute".into())
}
