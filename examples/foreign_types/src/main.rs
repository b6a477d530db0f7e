//! A dozen fields of other crates' types, in strict mode and under the check, with no hand-written codec.
//!
//! `cargo run -p foreign_types`

use std::collections::BTreeMap;
use std::error::Error;
use std::net::SocketAddr;

use tuplewire::check::{Check, LockMode};
use tuplewire::via::{As, Bits, Text};
use tuplewire::{Codec, Registry};

bitflags::bitflags! {
    #[derive(Codec, Clone, Copy, Debug, PartialEq)]
    #[codec(via = Bits)]
    struct Flags: u8 {
        const CACHED = 1;
        const SECURE = 2;
    }
}

#[derive(Codec, Debug, PartialEq)]
struct Request {
    // A feature gives each of these a codec.
    id: uuid::Uuid,
    received: chrono::DateTime<chrono::Utc>,
    url: url::Url,
    referrer: Option<url::Url>,
    agent: compact_str::CompactString,
    network: ipnet::IpNet,
    seconds: ordered_float::NotNan<f64>,
    flags: Flags,

    // These travel as text or as a number.
    #[codec(via = Text)]
    method: http::Method,
    #[codec(via = As<u16>)]
    status: http::StatusCode,
    #[codec(via = Vec<Option<Text>>)]
    redirects: Vec<Option<http::Uri>>,
    #[codec(via = BTreeMap<Text, Text>)]
    servers: BTreeMap<SocketAddr, semver::Version>,
    load: Percent,
}

/// The receiver refuses a number over 100.
#[derive(Codec, Clone, Debug, PartialEq)]
#[codec(into = u8, try_from = u8)]
struct Percent(u8);

impl From<Percent> for u8 {
    fn from(percent: Percent) -> Self {
        percent.0
    }
}

impl TryFrom<u8> for Percent {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        if number <= 100 { Ok(Self(number)) } else { Err("it is over 100") }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let registry = Registry::builder().register::<Request>().strict().build()?;
    let request = Request {
        id: uuid::Uuid::from_u128(7),
        received: "2026-01-02T03:04:05Z".parse()?,
        url: "https://example.org/shop".parse()?,
        referrer: None,
        agent: "curl".into(),
        network: "192.0.2.0/24".parse()?,
        seconds: 0.25.try_into()?,
        flags: Flags::SECURE,
        method: http::Method::GET,
        status: http::StatusCode::OK,
        redirects: vec![Some("/store".parse()?), None],
        servers: BTreeMap::from([("192.0.2.1:443".parse()?, "1.2.3".parse()?)]),
        load: Percent(40),
    };
    let mut message = registry.encode(&request)?;
    assert_eq!(registry.decode::<Request>(&message)?, request);
    println!("{:#}", registry.types()[0]);

    message.pop();
    message.push(101);
    println!("{}", registry.decode::<Request>(&message).expect_err("101 is no percentage"));

    // A project keeps its lock file, and runs the check as a test.
    let report = Check::new(&registry).lock_mode(LockMode::Update).run(tempfile::tempdir()?.path().join("codec.lock"));
    println!("{report}, warnings: {}", report.warnings().len());
    assert!(report.is_ok() && report.warnings().len() == 0);
    Ok(())
}

#[test]
fn it_passes() {
    main().unwrap();
}
