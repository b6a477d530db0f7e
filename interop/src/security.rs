//! Files that Java's clients would have open our clients too: SCRAM over TLS, and TLS with a client's certificate.

use std::io::Write;
use std::process::{Command, Stdio};

use tuplewire::SchemaStore;
use tuplewire::kafka::{Producer, ProducerRecord, Properties, TopicStore, VoidSerde};
use tuplewire::topology::Result;

use crate::broker::{Broker, PASSWORD};

/// Writes `client.properties` into the broker's directory, and reads it. A `~` stands for that directory.
fn client_file(broker: &Broker, text: &str) -> Result<Properties> {
    let (directory, path) = (broker.directory.path(), broker.directory.path().join("client.properties"));
    std::fs::write(&path, text.replace('~', &directory.to_string_lossy()))?;
    Ok(Properties::from_file(path)?)
}

fn scram(broker: &Broker, password: &str, trust: &str) -> Result<Properties> {
    let text = format!(
        "bootstrap.servers={}\nsecurity.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\n\
         sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\n  \
         username=\"xi\" \\\n  password=\"{password}\";\n{trust}\n",
        broker.scram_address
    );
    client_file(broker, &text)
}

fn send(properties: &Properties) -> tuplewire::kafka::Result<()> {
    Producer::new(properties, VoidSerde, VoidSerde)?.send(&ProducerRecord::to("secured"))?.wait().map(drop)
}

#[track_caller]
fn refusal(properties: Properties, cause: &str) -> String {
    let error = send(&properties.set("delivery.timeout.ms", 3000)).expect_err(cause).to_string();
    assert!(error.contains(cause) && !error.contains(PASSWORD), "{error}");
    error
}

/// Runs a command of a shell, and types the password whenever it is asked for.
fn run(broker: &Broker, command: &str) -> Result<()> {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(&broker.directory).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = shell.spawn()?;
    child.stdin.take().ok_or("no pipe")?.write_all(format!("{PASSWORD}\n").repeat(3).as_bytes())?;
    let output = child.wait_with_output()?;
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

fn convert_as_told(broker: &Broker, properties: Properties) -> Result<()> {
    let error = refusal(properties, "JKS");
    run(broker, error.split('`').find(|part| part.starts_with("keytool")).ok_or("no command")?)
}

/// Returns the properties for SCRAM, which it leaves in `client.properties`.
pub fn takes_javas_files(broker: &Broker) -> Result<Properties> {
    let store = |path: &str| format!("ssl.truststore.location=~/{path}\nssl.truststore.password={PASSWORD}");
    convert_as_told(broker, scram(broker, PASSWORD, &store("identity.jks"))?)?;
    let pem = "ssl.truststore.type=PEM\nssl.truststore.location=~/truststore.pem";
    send(&scram(broker, PASSWORD, pem)?)?;
    refusal(scram(broker, &format!("not {PASSWORD}"), pem)?, "Authentication failed");
    refusal(scram(broker, PASSWORD, "")?, "certificate verify failed");
    with_a_certificate(broker, pem)?;

    run(broker, "keytool -importcert -noprompt -file certificate.pem -storetype PKCS12 -keystore truststore.p12")?;
    let properties = scram(broker, PASSWORD, &store("truststore.p12"))?;
    refusal(properties.clone().set("ssl.truststore.password", "wrong"), "`ssl.truststore.password`");
    send(&properties)?;
    let schemas = TopicStore::new(&properties, "secured-schemas")?;
    schemas.put("key", "text")?;
    assert_eq!(schemas.get("key")?.as_deref(), Some("text"));
    println!("Java's files opened clients with SCRAM over TLS, and with certificates from JKS, PKCS #12 and PEM");
    Ok(properties)
}

fn with_a_certificate(broker: &Broker, trust: &str) -> Result<()> {
    let common = format!("bootstrap.servers={}\nsecurity.protocol=SSL", broker.tls_address);
    let file = |trust: &str, key: &str| client_file(broker, &format!("{common}\n{trust}\n{key}"));
    let store = |path: &str| format!("ssl.keystore.location=~/{path}\nssl.keystore.password={PASSWORD}");
    convert_as_told(broker, file(trust, &store("identity.jks"))?)?;
    send(&file(trust, &store("keystore.p12"))?)?;

    let directory = broker.directory.path();
    let both = openssl::pkcs12::Pkcs12::from_der(&std::fs::read(directory.join("keystore.p12"))?)?.parse2(PASSWORD)?;
    let key = String::from_utf8(both.pkey.ok_or("no key")?.private_key_to_pem_pkcs8()?)?;
    let certificate = String::from_utf8(both.cert.ok_or("no certificate")?.to_pem()?)?;
    std::fs::write(directory.join("certificate.pem"), &certificate)?;
    std::fs::write(directory.join("keystore.pem"), format!("{key}{certificate}"))?;
    send(&file(trust, "ssl.keystore.type=PEM\nssl.keystore.location=~/keystore.pem")?)?;

    let [key, certificate] = [key, certificate].map(|pem| pem.trim().replace('\n', " \\\n"));
    let inline = format!("ssl.keystore.key={key}\nssl.keystore.certificate.chain={certificate}");
    Ok(send(&file(&format!("ssl.truststore.certificates={certificate}"), &inline)?)?)
}
