//! A one-node KRaft broker in a scratch directory.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tuplewire::kafka::{BytesSerde, Consumer, ConsumerRecord, ErrorKind, Producer, Properties};
use tuplewire::topology::Result;

pub const PARTITIONS: u32 = 13;
pub const PATIENCE: Duration = Duration::from_secs(180);

pub type Record = ConsumerRecord<Vec<u8>, Vec<u8>>;

/// A process that ends with its owner.
pub struct Owned(pub Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub struct Broker {
    pub address: String,
    process: Option<Owned>,
    class_path: String,
    pub directory: tempfile::TempDir,
}

impl Broker {
    pub fn start(class_path: String) -> Result<Self> {
        let ports = [TcpListener::bind("127.0.0.1:0")?, TcpListener::bind("127.0.0.1:0")?];
        let (address, controller) = (ports[0].local_addr()?.to_string(), ports[1].local_addr()?);
        let settings = format!(
            "process.roles=broker,controller\nnode.id=1\nlog.dirs=data\nnum.partitions={PARTITIONS}\n\
             listeners=PLAINTEXT://{address},CONTROLLER://{controller}\nadvertised.listeners=PLAINTEXT://{address}\n\
             controller.listener.names=CONTROLLER\ncontroller.quorum.voters=1@{controller}\n\
             offsets.topic.replication.factor=1\noffsets.topic.num.partitions=1\ngroup.initial.rebalance.delay.ms=0\n"
        );
        let mut broker = Self { address, process: None, class_path, directory: tempfile::tempdir()? };
        std::fs::write(broker.directory.path().join("server.properties"), settings)?;
        let format = ["format", "--cluster-id", "dHVwbGV3aXJlLWludGVybw", "--config", "server.properties"];
        assert!(broker.java("kafka.tools.StorageTool").args(format).stdout(Stdio::null()).status()?.success());
        drop(ports);
        broker.restart().map(|()| broker)
    }

    pub fn java(&self, class: &str) -> Command {
        let mut java = Command::new("java");
        java.args(["-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", &self.class_path, class]).current_dir(&self.directory);
        java
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Kills the broker if it runs, and starts it on the same data.
    pub fn restart(&mut self) -> Result<()> {
        self.kill();
        let (mut process, start) = (Owned(self.java("kafka.Kafka").arg("server.properties").spawn()?), Instant::now());
        while TcpStream::connect(&self.address).is_err() {
            assert!(process.0.try_wait()?.is_none() && start.elapsed() < PATIENCE, "the broker does not start");
            std::thread::sleep(Duration::from_millis(100));
        }
        self.process = Some(process);
        Ok(())
    }

    pub fn producer(&self) -> Result<Producer<Vec<u8>, Vec<u8>>> {
        Ok(Producer::new(&Properties::from([("bootstrap.servers", &self.address)]), BytesSerde, BytesSerde)?)
    }

    /// The records of a topic from its start. It panics if the next one does not come.
    pub fn records(&self, topic: &str) -> Result<impl Iterator<Item = Record> + use<>> {
        let mut consumer =
            Consumer::new(&member(&self.address, &format!("reader of {topic}")), BytesSerde, BytesSerde)?;
        consumer.subscribe([topic])?;
        Ok(std::iter::repeat_with(move || {
            let start = Instant::now();
            loop {
                match consumer.poll(Duration::from_secs(1)) {
                    Ok(Some(record)) => break record,
                    Err(error) if error.kind() != ErrorKind::Unavailable => panic!("{error}"),
                    _ => assert!(start.elapsed() < PATIENCE, "a record is lost"),
                }
            }
        }))
    }
}

pub fn member(address: &str, group: &str) -> Properties {
    let common = [("auto.offset.reset", "earliest"), ("session.timeout.ms", "6000"), ("heartbeat.interval.ms", "1000")];
    Properties::from(common)
        .set("bootstrap.servers", address)
        .set("group.id", group)
        .set("topic.metadata.refresh.interval.ms", 2000)
}
