//! Rust, Java and Python share a topic, and go on doing so when Rust's type gains a field.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use tuplewire::kafka::{ProducerRecord, TopicStore};
use tuplewire::topology::Result;
use tuplewire::{Registry, SchemaStore};

use crate::broker::{Broker, Owned, PATIENCE, member};
use crate::shop::{self, LaterOrder, Order, Status};

/// A program that sends one order, and prints each that it reads.
struct Peer {
    name: &'static str,
    lines: Receiver<String>,
    _process: Owned,
}

impl Peer {
    fn start(name: &'static str, command: &mut Command, broker: &Broker) -> Result<Self> {
        let mut process = Owned(command.arg(&broker.address).stdout(Stdio::piped()).spawn()?);
        let (output, (sender, lines)) = (BufReader::new(process.0.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().map_while(|line| line.ok()).try_for_each(|line| sender.send(line)));
        Ok(Self { name, lines, _process: process })
    }

    fn assert_reads(&self, orders: &[Order]) {
        for Order { id, item, status } in orders {
            let Status::Shipped { city, day } = status else { unreachable!() };
            let expected = format!("{id} {:?} {city} {day}", Vec::from_iter(item.chars().map(u32::from)));
            assert_eq!(self.lines.recv_timeout(PATIENCE), Ok(expected), "in {}", self.name);
        }
    }
}

fn order(id: u16, item: &str, city: &str) -> Order {
    Order { id: id.into(), item: item.into(), status: Status::Shipped { city: city.into(), day: id } }
}

pub fn share_a_topic(broker: &Broker, python: &str) -> Result<()> {
    let store = |language: &str| TopicStore::new(&member(&broker.address, "rust"), &format!("schemas-of-{language}"));
    let later = |language| -> Result<_> {
        Ok(Registry::builder().register_as::<LaterOrder>("Order").schema_store(store(language)?).build()?)
    };
    let (registry, producer) = (shop::builder().schema_store(store("rust")?).build()?, broker.producer()?);
    let send = |message| producer.send(&ProducerRecord::to("orders").partition(0).value(message))?.wait();
    let orders = [order(1, "tea", "Rust"), order(2, "咖啡", "Java"), order(3, "🍵", "Python")];

    send(registry.encode(&orders[0])?)?;
    let java = Peer::start("Java", &mut broker.java("ShopPeer"), broker)?;
    java.assert_reads(&orders[..2]);
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut script = Command::new(python);
    script.arg(root.join("python/shop_peer.py")).env("PYTHONPATH", root.join("../bindings/python/tests"));
    let python = Peer::start("Python", &mut script, broker)?;
    python.assert_reads(&orders);
    java.assert_reads(&orders[2..]);

    for ((order, language), record) in orders.iter().zip(["rust", "java", "python"]).zip(broker.records("orders")?) {
        let message = record.value.ok_or("a value is lost")?;
        assert_eq!(&registry.decode::<Order>(&message)?, order);
        // This reader has only the text that the writer has stored, and `put` checks that the topic is compacted.
        assert_eq!(later(language)?.decode::<LaterOrder>(&message)?.item, order.item);
        store(language)?.put("0", "text")?;
    }

    let Order { id, item, status } = order(4, "mate", "Later");
    send(later("rust")?.encode(&LaterOrder { note: Some("rush".into()), id, item, status })?)?;
    send(registry.encode(&orders[0])?)?;
    for peer in [java, python] {
        peer.assert_reads(&[order(4, "mate", "Later"), order(1, "tea", "Rust")]);
    }
    println!("Rust, Java and Python read one another, and the running consumers read a producer with a new field");
    Ok(())
}
