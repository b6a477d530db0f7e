//! A one-node KRaft broker in a scratch directory.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tuplewire::kafka::{BytesSerde, Consumer, ConsumerRecord, ErrorKind, Producer, Properties};
use tuplewire::topology::Result;

pub const PARTITIONS: u32 = 13;
pub const PATIENCE: Duration = Duration::from_secs(180);

/// That of the user `xi`, and of every store.
pub const PASSWORD: &str = "s3cr;et/1";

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
    /// For SCRAM over TLS.
    pub scram_address: String,
    /// For TLS, where the client must show the certificate of `identity.jks`, as the broker does.
    pub tls_address: String,
    process: Option<Owned>,
    class_path: String,
    pub directory: tempfile::TempDir,
}

impl Broker {
    pub fn start(class_path: String) -> Result<Self> {
        let ports = (0..4).map(|_| TcpListener::bind("127.0.0.1:0")).collect::<Result<Vec<_>, _>>()?;
        let at = |index: usize| ports[index].local_addr().map(|address| address.to_string());
        let (address, scram_address, tls_address, controller) = (at(0)?, at(1)?, at(2)?, at(3)?);
        let listeners = format!("PLAINTEXT://{address},SASL_SSL://{scram_address},SSL://{tls_address}");
        let settings = format!(
            "process.roles=broker,controller\nnode.id=1\nlog.dirs=data\nnum.partitions={PARTITIONS}\n\
             listeners={listeners},CONTROLLER://{controller}\nadvertised.listeners={listeners}\n\
             listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,CONTROLLER:PLAINTEXT\n\
             controller.listener.names=CONTROLLER\ncontroller.quorum.voters=1@{controller}\n\
             offsets.topic.replication.factor=1\noffsets.topic.num.partitions=1\ngroup.initial.rebalance.delay.ms=0\n\
             transaction.state.log.replication.factor=1\ntransaction.state.log.min.isr=1\n\
             transaction.state.log.num.partitions=1\n\
             ssl.keystore.location=identity.jks\nssl.keystore.password={PASSWORD}\n\
             ssl.truststore.location=identity.jks\nssl.truststore.password={PASSWORD}\nssl.client.auth=required\n\
             sasl.enabled.mechanisms=SCRAM-SHA-512\nlistener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=\
             org.apache.kafka.common.security.scram.ScramLoginModule required;\n"
        );
        let directory = tempfile::tempdir()?;
        let mut broker = Self { address, scram_address, tls_address, process: None, class_path, directory };
        std::fs::write(broker.directory.path().join("server.properties"), settings)?;
        let identity =
            "-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1 -storetype JKS -keystore identity.jks";
        let mut keytool = Command::new("keytool");
        keytool.args(identity.split(' ')).args(["-storepass", PASSWORD, "-keypass", PASSWORD]);
        assert!(keytool.current_dir(&broker.directory).output()?.status.success(), "keytool makes no key");
        let user = format!("SCRAM-SHA-512=[name=xi,password={PASSWORD}]");
        let format = ["format", "--cluster-id", "dHVwbGV3aXJlLWludGVybw", "--config", "server.properties"];
        let mut storage = broker.java("kafka.tools.StorageTool");
        assert!(storage.args(format).args(["--add-scram", &user]).stdout(Stdio::null()).status()?.success());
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

/// Tries again for as long as `attempt` gives `None`.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Some(outcome) => return outcome,
            None => assert!(start.elapsed() < PATIENCE, "{what} does not come"),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
