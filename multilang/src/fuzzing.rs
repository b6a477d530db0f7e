//! A way into the private parsers, for the fuzz target. Not public API.

use std::sync::LazyLock;

use tuplewire_config::Settings;
use tuplewire_core::{Limits, Registry};
use tuplewire_json::internal::Node;
use tuplewire_topology::Values;
use tuplewire_topology::internal::Record;

use crate::protocol::{Emit, Frames, FromChild, FromHost, Input, JsonValues, Setup, parse, push_typed};

/// Takes `bytes` for all that a child or a host writes. Where the reads cut them must change nothing.
pub fn messages(bytes: &[u8]) {
    let whole = frames(bytes, usize::MAX);
    let cut = frames(bytes, 1 + bytes.len() % 7);
    assert_eq!(whole, cut);
    for message in whole {
        let _ = Setup::parse(&message).map(|setup| setup.settings_beside(&Settings::new()));
        let Ok(document) = parse(&message, Limits::new()) else { continue };
        assert_eq!(document.root().text(), message.trim_ascii());
        if let Ok(FromChild::Emit(Emit { values, .. })) = FromChild::of(document.root()) {
            encode(values);
        }
        if let Ok(FromHost::Input(Input { values, .. })) = FromHost::of(document.root()) {
            encode(values);
        }
    }
}

/// Those before the first fault.
fn frames(bytes: &[u8], step: usize) -> Vec<String> {
    let mut frames = Frames::new(1 << 20);
    let mut messages = Vec::new();
    for mut piece in bytes.chunks(step) {
        while frames.fill(&mut piece).expect("a slice can be read") {
            loop {
                match frames.take() {
                    Ok(Some(message)) => messages.push(message),
                    Ok(None) => break,
                    Err(_) => return messages,
                }
            }
        }
    }
    messages
}

fn encode(values: Node<'_>) {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::builder().build().expect("it is empty"));
    for types in [&[][..], &[Some(push_typed::<Vec<(Option<u8>, String)>> as _)]] {
        let _ = JsonValues(values, types).write(&REGISTRY, &mut Record::default());
    }
    for value in values.items() {
        assert!(parse(value.text(), Limits::new()).is_ok());
    }
}
