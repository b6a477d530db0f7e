//! The keys that tuplewire reads, in its own spelling and in Storm's.

use tuplewire_core::internal::nearest;

pub const PREFIX: &str = "tuplewire.";

/// Each key after [`PREFIX`], and Storm's key for the same thing.
const KEYS: &[(&str, Option<&str>)] = &[
    ("register", Some("topology.kryo.register")),
    ("fallback", Some("topology.fall.back.on.java.serialization")),
    ("skip_missing", Some("topology.skip.missing.kryo.registrations")),
    ("workers", Some("topology.workers")),
    ("message_timeout_secs", Some("topology.message.timeout.secs")),
    ("message_timeouts", Some("topology.enable.message.timeouts")),
    ("max_pending", Some("topology.max.spout.pending")),
    ("tick_secs", Some("topology.tick.tuple.freq.secs")),
    ("debug", Some("topology.debug")),
    ("threads", None),
    ("restarts", None),
    ("hosts", None),
    ("index", None),
    ("listen", None),
    ("secret_file", None),
    ("connect_timeout_secs", None),
    ("peer_timeout_secs", None),
    ("drain_timeout_secs", None),
    ("show_values", None),
    ("checkpoint_dir", None),
    ("checkpoint_secs", None),
    ("checkpoint_timeout_secs", None),
    ("allow_state_loss", None),
    ("allow_field_loss", None),
    ("leave_on_sigterm", None),
    ("parallelism", None),
    ("tracking", None),
    ("encryption", None),
    ("certificate_file", None),
    ("key_file", None),
    ("ca_file", None),
    ("dashboard", None),
];

/// The first segments of Storm's own keys.
const STORM_FAMILIES: &[&str] =
    &["topology", "storm", "nimbus", "supervisor", "worker", "ui", "logviewer", "drpc", "pacemaker", "zmq", "java"];

pub enum Key {
    /// One of [`KEYS`], with the prefix.
    Ours(String),
    /// Storm's, with no meaning here.
    Ignored,
    /// The user's own.
    Other,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    KEYS.iter().map(|(name, _)| *name)
}

/// The refusal of a name after [`PREFIX`] that is not among `known`.
pub fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    format!(
        "there is no setting {:?}; the nearest: {}",
        format!("{PREFIX}{name}"),
        nearest(&name.replace('-', "_"), known)
    )
}

pub fn classify(key: &str) -> Result<Key, String> {
    let key = key.trim().to_lowercase();
    let own = key.strip_prefix(PREFIX).map(|name| name.replace('-', "_"));
    match KEYS.iter().find(|(name, storm)| own.as_deref() == Some(name) || *storm == Some(&key)) {
        Some((name, _)) => Ok(Key::Ours(format!("{PREFIX}{name}"))),
        None if let Some(name) = key.strip_prefix(PREFIX) => Err(unknown(name, names())),
        None if key.split_once('.').is_some_and(|(family, _)| STORM_FAMILIES.contains(&family)) => Ok(Key::Ignored),
        None => Ok(Key::Other),
    }
}
