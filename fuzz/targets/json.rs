//! Any text as the JSON of some types, and any bytes as their bodies. What is accepted must come back the same.
#![no_main]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use tuplewire::{Codec, ErrorKind, Limits, Registry, Value, json};
use tuplewire_fuzz::Any;

#[derive(Codec)]
enum Mixed {
    Any(Any),
    Document(Option<Option<serde_json::Value>>),
    Chrono(chrono::NaiveDateTime, chrono::DateTime<chrono::FixedOffset>, chrono::TimeDelta, chrono::IsoWeek),
    Jiff(jiff::ZonedDateTime, jiff::civil::DateTime, jiff::SignedDuration),
    Time(time::OffsetDateTime, time::UtcDateTime, time::Duration),
    Standard(std::time::Duration, std::time::SystemTime, std::net::SocketAddr, uuid::Uuid),
    Keyed(BTreeMap<rust_decimal::Decimal, BTreeSet<std::path::PathBuf>>, BTreeMap<chrono::NaiveDate, Mixed>),
    Filled {
        note: Option<String>,
        #[codec(default)]
        tags: Vec<String>,
        #[codec(serde)]
        opaque: u8,
    },
    Values(Vec<Value>),
}

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let builder = Registry::builder().register::<Mixed>().limits(Limits::new().max_allocation(16 << 20));
    builder.history(include_str!("../../examples/evolution/codec.lock")).build().unwrap()
});

/// The message prints, and its JSON gives a message that prints the same.
fn comes_back(message: &[u8]) {
    let printed = json::from_message(&REGISTRY, message).unwrap();
    match json::envelope_to_message(&REGISTRY, &printed.to_string()) {
        Ok(again) => assert_eq!(json::from_message(&REGISTRY, &again).unwrap(), printed),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Limit, "{printed}: {error}"),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let empty = REGISTRY.encode(&Mixed::Values(Vec::new())).unwrap();
    let message = [&empty[..10], bytes].concat();
    let _ = json::from_message(&REGISTRY, &message);
    if REGISTRY.decode::<Mixed>(&message).is_ok_and(|value| !may_hold_unread(&value)) {
        comes_back(&message);
    }

    let Ok(text) = str::from_utf8(bytes) else { return };
    if json::from_str::<serde_json::Value>(&REGISTRY, text).is_ok() {
        serde_json::from_str::<serde::de::IgnoredAny>(text).unwrap();
    }
    let made = [json::to_message(&REGISTRY, "Mixed", text), json::envelope_to_message(&REGISTRY, text)];
    for outcome in made {
        match outcome {
            Ok(message) => comes_back(&message),
            Err(error) => assert!(!error.to_string().contains(|c: char| c.is_control() && c != '\n'), "{error}"),
        }
    }
});

/// Decoding does not look into a message of a type that only the history has, and printing does.
fn may_hold_unread(value: &Mixed) -> bool {
    match value {
        Mixed::Values(_) => true,
        Mixed::Keyed(_, inner) => inner.values().any(may_hold_unread),
        _ => false,
    }
}
