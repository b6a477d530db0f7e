//! Java's trust stores and key stores. Librdkafka reads PEM for both, and PKCS #12 only for a key.

use std::fs::File;
use std::io::Read;

use super::refusal;
use crate::Result;

/// The system's whole list of authorities takes some hundreds of kilobytes.
const MAX_SIZE: u64 = 16 << 20;

enum Store {
    Pem,
    /// JKS or JCEKS, which only Java reads.
    Javas,
    Pkcs12(Vec<u8>),
}

fn open(path: &str) -> Result<Store> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_SIZE).read_to_end(&mut bytes));
    read.map_err(|why| refusal(format_args!("cannot read {path}: {why}")))?;
    Ok(match bytes[..] {
        [0xfe, 0xed, 0xfe, 0xed, ..] | [0xce, 0xce, 0xce, 0xce, ..] => Store::Javas,
        _ if String::from_utf8_lossy(&bytes).contains("-----BEGIN ") => Store::Pem,
        // An ASN.1 sequence.
        [0x30, ..] => Store::Pkcs12(bytes),
        _ => return Err(refusal(format_args!("{path} is not a PEM, PKCS #12 or JKS file"))),
    })
}

pub(super) fn truststore(path: &str, password: Option<&str>) -> Result<(&'static str, String)> {
    let problem = match open(path)? {
        Store::Pem => return Ok(("ssl.ca.location", path.to_owned())),
        Store::Javas => "is a JKS store, which only Java reads.",
        Store::Pkcs12(bytes) => match certificates(&bytes, password.unwrap_or_default()) {
            Some(pem) => return Ok(("ssl.ca.pem", pem)),
            None => {
                "gives no certificates. Check `ssl.truststore.password`. If that is right, the store's cipher may be too old."
            }
        },
    };
    let command = format!("keytool -list -rfc -keystore {} > truststore.pem", quoted(path));
    Err(refusal(format_args!("{path} {problem} Convert it with `{command}`, and name that file here")))
}

pub(super) fn keystore(path: &str) -> Result<Vec<(&'static str, String)>> {
    let keys: &[_] = match open(path)? {
        Store::Pem => &["ssl.key.location", "ssl.certificate.location"],
        Store::Pkcs12(_) => &["ssl.keystore.location"],
        Store::Javas => {
            return Err(refusal(format_args!(
                "{path} is a JKS store, which only Java reads. Convert it with `keytool -importkeystore -srckeystore {} \
                 -destkeystore keystore.p12 -deststoretype PKCS12`, and name that file here",
                quoted(path)
            )));
        }
    };
    Ok(keys.iter().map(|key| (*key, path.to_owned())).collect())
}

fn quoted(path: &str) -> String {
    format!("'{}'", path.replace('\'', r"'\''"))
}

/// All those of a PKCS #12 store, as PEM.
#[cfg(feature = "tls")]
fn certificates(store: &[u8], password: &str) -> Option<String> {
    // The crate panics on a NUL.
    let password = Some(password).filter(|it| !it.contains('\0'))?;
    let parsed = openssl::pkcs12::Pkcs12::from_der(store).and_then(|store| store.parse2(password)).ok()?;
    let all = parsed.ca.into_iter().flatten().chain(parsed.cert).map(|certificate| certificate.to_pem().ok());
    String::from_utf8(all.collect::<Option<Vec<_>>>()?.concat()).ok().filter(|pem| !pem.is_empty())
}

/// For a program that has TLS by a feature of rdkafka.
#[cfg(not(feature = "tls"))]
fn certificates(_: &[u8], _: &str) -> Option<String> {
    None
}

/// A file of properties joins the lines of a PEM text. Java does not mind, and OpenSSL does.
pub(super) fn with_line_breaks(pem: &str) -> String {
    let part = |part: &str| match part.split_once(' ') {
        Some(("BEGIN" | "END", _)) => format!("-----{part}-----\n"),
        _ => {
            let characters = Vec::from_iter(part.chars().filter(|it| !it.is_whitespace()));
            characters.chunks(64).flat_map(|line| line.iter().chain(&['\n'])).collect()
        }
    };
    pem.split("-----").map(part).collect()
}
