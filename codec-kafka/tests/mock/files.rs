//! Java's `client.properties`, and the secrets in it.

use std::fmt::Write;
use std::time::Duration;

use tuplewire_kafka::{Consumer, Producer, ProducerRecord, Properties, Result, TopicStore, VoidSerde};

use crate::{Broker, Rerun, assert_mentions, eventually};

const PLAIN: &str = "org.apache.kafka.common.security.plain.PlainLoginModule";

fn load(text: impl AsRef<[u8]>) -> Result<Properties> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Properties::from_file(file)
}

#[test]
fn a_file_is_read_as_java_reads_it() {
    let text =
        "# C:\\users\\xi\n! too\nacks=0\n  acks : all \nclient.id  caf\\u00e9\\:é\nssl.protocol=\nx.y=a \\\n    #b\\";
    let latin1 = |text: &str| Vec::from_iter(text.chars().map(|it| u8::try_from(it).unwrap()));
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [latin1(text), latin1(&text.replace('\n', "\r\n")), format!("\u{feff}{text}").into(), utf16] {
        let properties = load(bytes).unwrap();
        let values = ["acks", "client.id", "ssl.protocol", "x.y"].map(|key| properties.get(key).unwrap());
        assert_eq!(values, ["all", "café:é", "", "a #b"]);
    }
    assert_mentions(Properties::from_file("/nowhere/client.properties").unwrap_err(), ["/nowhere/client.properties"]);
    assert_mentions(load("\na.b=C:\\users").unwrap_err(), ["line 2", "`\\\\`"]);
    assert_eq!(load("\na.b=C:\\\\users").unwrap().get("a.b"), Some("C:\\users"));
    assert_eq!(load(r"a.b=\ud83d\uDE00 \\\ud83d\ude00").unwrap().get("a.b"), Some("😀 \\😀"));
    assert_mentions(load(r"a.b=\\ud83d\ude00").unwrap_err(), ["line 1", "no character"]);
}

#[cfg(feature = "tls")]
#[test]
fn a_store_that_cannot_be_used_gets_its_path_and_a_way_out() {
    let (broker, file) = (Broker::new(1), tempfile::NamedTempFile::new().unwrap());
    let path = file.path().to_str().unwrap();
    for (key, bytes, advice) in [
        ("ssl.truststore.location", &b"\xfe\xed\xfe\xed"[..], "keytool -list -rfc"),
        ("ssl.keystore.location", b"\xfe\xed\xfe\xed", "keytool -importkeystore"),
        ("ssl.truststore.location", b"\x30\x82", "`ssl.truststore.password`"),
        ("ssl.truststore.location", b"", "not a PEM, PKCS #12 or JKS file"),
    ] {
        std::fs::write(path, bytes).unwrap();
        let properties = broker.properties().set("security.protocol", "SSL").set(key, path);
        assert_mentions(Producer::new(&properties, VoidSerde, VoidSerde).unwrap_err(), [key, path, advice]);
    }
}

struct StandardError;

impl log::Log for StandardError {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        eprintln!("{}", record.args());
    }

    fn flush(&self) {}
}

/// Everything that can be printed of the clients that a file makes. The mock refuses every login.
fn shown_by(file: &str) -> String {
    let properties = match load(file) {
        Ok(properties) => properties,
        Err(error) => return format!("{error} {error:?}"),
    };
    let (producer, consumer) =
        (Producer::new(&properties, VoidSerde, VoidSerde), Consumer::new(&properties, VoidSerde, VoidSerde));
    let mut shown = format!("{properties:?} {producer:?} {consumer:?} {:?}", TopicStore::new(&properties, "schemas"));
    if let (Ok(producer), Ok(mut consumer)) = (producer, consumer) {
        let sent = producer.send(&ProducerRecord::to("in")).unwrap().wait();
        consumer.subscribe(["in"]).unwrap();
        let polled = eventually("an error", || consumer.poll(Duration::from_millis(50)).err());
        write!(shown, " {:?} {polled:?}", sent.unwrap_err()).unwrap();
    }
    shown
}

#[test]
fn no_password_and_no_jaas_text_is_in_any_log_error_or_debug_output() {
    let files = [
        format!("sasl.jaas.config={PLAIN} required username=\"xi\" password=\"hunter2\";"),
        format!("sasl.jaas.config={PLAIN} required username=xi password=hunter2;\nssl.keystore.password=hunter2"),
        format!("sasl.jaas.config={PLAIN} required username=xi password=\"hunter2;"),
        format!("sasl.jaas.config={PLAIN} required username=xi password=a hunter2;"),
        format!("sasl.jaas.config={PLAIN} required username=xi password=\"hunter2\\\\0\";"),
        format!("sasl.jaas.config={PLAIN} hunter2;"),
        format!("sasl.jaas.config={PLAIN} required username=xi password=\n\"hunter2\";"),
        format!("sasl.jaas.config=\n{PLAIN} required username=xi password=hunter2;"),
        format!("acks=all\\\nsasl.jaas.config={PLAIN} required username=xi password=hunter2;"),
        "sasl.jaas.config=com.acme.hunter2LoginModule required key=hunter2;".to_owned(),
        "sasl.jaas.config=hunter2".to_owned(),
        "sasl.password=\\uhunter2".to_owned(),
        "ssl.keystore.key=-----BEGIN PRIVATE KEY-----\nhunter2==".to_owned(),
        "security.protocol=SSL\nssl.keystore.key=-----BEGIN PRIVATE KEY----- hunter2\nssl.key.password=hunter2"
            .to_owned(),
    ];
    if let Some(address) = Rerun::argument() {
        log::set_logger(&StandardError).unwrap();
        log::set_max_level(log::LevelFilter::Trace);
        let common = "debug=all\ngroup.id=group\ndelivery.timeout.ms=300\nsecurity.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN";
        return files
            .iter()
            .for_each(|file| eprintln!("{}", shown_by(&format!("bootstrap.servers={address}\n{common}\n{file}"))));
    }
    let broker = Broker::new(1);
    let mut process = Rerun::start("no_password_and_no_jaas_text", &broker.address);
    let shown = std::io::read_to_string(process.0.stderr.take().unwrap()).unwrap();
    let leaks = shown.lines().filter(|line| line.contains("hunter2") || line.contains("LoginModule"));
    assert_eq!(Vec::from_iter(leaks), [""; 0]);
    assert!(process.0.wait().unwrap().success(), "{:?}", Vec::from_iter(shown.lines().rev().take(5)));
    assert_mentions(shown, ["sasl.password = [redacted]", "was not acknowledged", "`sasl.jaas.config`", "line 8"]);
}
