//! Java's properties for TLS and SASL. No error here shows a value other than a path.

use rdkafka::ClientConfig;

use super::{Translation, jaas, refusal, stores};
use crate::{Properties, Result};

fn protocol(properties: &Properties) -> String {
    properties.get("security.protocol").unwrap_or_default().to_uppercase()
}

fn has_tls(properties: &Properties) -> bool {
    matches!(&*protocol(properties), "SSL" | "SASL_SSL")
}

/// It asks librdkafka, since a program may turn on rdkafka's features by itself.
fn is_built(feature: &str) -> bool {
    ClientConfig::new().set("builtin.features", feature).create_native_config().is_ok()
}

/// Says what this build lacks, before librdkafka does so in its own words.
pub(super) fn check_build(properties: &Properties) -> Result<()> {
    let mechanism = properties.get("sasl.mechanisms").or(properties.get("sasl.mechanism")).unwrap_or("GSSAPI");
    let mechanism = protocol(properties).starts_with("SASL_").then_some(mechanism);
    let need = match mechanism {
        _ if has_tls(properties) && !is_built("ssl") => "the `security.protocol` has TLS",
        Some(name) if name.starts_with("SCRAM-") && !is_built("sasl_scram") => "the `sasl.mechanism` is SCRAM",
        Some("GSSAPI") if !is_built("sasl_gssapi") => {
            return Err(refusal(
                "the `sasl.mechanism` is GSSAPI, which is its default, and this build has no Kerberos; set it to PLAIN, \
                 SCRAM-SHA-256 or SCRAM-SHA-512, or depend on `rdkafka` with its feature `gssapi`",
            ));
        }
        _ => return Ok(()),
    };
    Err(refusal(format_args!("{need}, which needs the feature `kafka-tls` of tuplewire; add that in Cargo.toml")))
}

pub(super) fn translated<'a>(key: &'a str, value: &str, all: &Properties) -> Result<Translation<'a>> {
    let settings = match key {
        "sasl.jaas.config" if value.is_empty() => vec![],
        "sasl.jaas.config" => {
            let jaas::Login { username, password } = jaas::parse(value).map_err(refusal)?;
            vec![("sasl.username", username), ("sasl.password", password)]
        }
        "sasl.mechanism" => vec![("sasl.mechanisms", value.to_owned())],
        _ if key.starts_with("sasl.") => vec![(key, value.to_owned())],
        _ if !has_tls(all) => return Ok(None),
        "ssl.endpoint.identification.algorithm" if value.is_empty() => vec![(key, "none".to_owned())],
        "ssl.keystore.password" => vec![(key, value.to_owned())],
        _ if value.is_empty() => vec![],
        // What a store is, its first bytes say. Java too opens a PKCS #12 file that is declared as JKS.
        "ssl.truststore.type" | "ssl.keystore.type" | "ssl.truststore.password" => vec![],
        "ssl.truststore.location" => vec![stores::truststore(value, all.get("ssl.truststore.password"))?],
        "ssl.keystore.location" => stores::keystore(value)?,
        "ssl.truststore.certificates" => vec![("ssl.ca.pem", stores::with_line_breaks(value))],
        "ssl.keystore.certificate.chain" => vec![("ssl.certificate.pem", stores::with_line_breaks(value))],
        "ssl.keystore.key" => vec![("ssl.key.pem", stores::with_line_breaks(value))],
        _ => vec![(key, value.to_owned())],
    };
    Ok(Some(settings))
}

/// An OpenSSL that is built with the program does not know where this system keeps its authorities.
pub(super) fn trust_the_system(config: &mut ClientConfig, properties: &Properties) {
    let is_chosen = ["ssl.ca.location", "ssl.ca.pem"].iter().any(|key| config.get(key).is_some())
        || ["SSL_CERT_FILE", "SSL_CERT_DIR"].iter().any(|name| std::env::var_os(name).is_some());
    if cfg!(all(feature = "tls", unix)) && has_tls(properties) && !is_chosen {
        config.set("ssl.ca.location", "probe");
    }
}
