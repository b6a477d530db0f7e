//! The keys that tuplewire reads, in its own spelling and in Storm's.

use tuplewire_core::internal::nearest;

pub const PREFIX: &str = "tuplewire.";
pub const PARALLELISM: &str = "tuplewire.parallelism";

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
    ("shell_timeout_secs", Some("topology.subprocess.timeout.secs")),
    ("shell_max_messages", None),
    ("need_task_ids", None),
];

/// The first segments of Storm's own keys.
const STORM_FAMILIES: &[&str] =
    &["topology", "storm", "nimbus", "supervisor", "worker", "ui", "logviewer", "drpc", "pacemaker", "zmq", "java"];

/// How Storm's other keys start. Users have keys such as `client.name` too, so the first segment does not tell.
const STORM_STEMS: &[&str] = &[
    "backpressure.disruptor.",
    "blacklist.scheduler.",
    "blobstore.",
    "client.blobstore.",
    "dev.zookeeper.",
    "executor.metrics.",
    "isolation.scheduler.",
    "logs.groups",
    "logs.users",
    "multitenant.scheduler.",
    "num.stat.buckets",
    "resource.aware.scheduler.",
    "scheduler.config.",
    "scheduler.display.",
    "scheduling.timeout.",
    "task.credentials.",
    "task.heartbeat.",
    "task.refresh.",
    "transactional.zookeeper.",
];

const ACKERS: &str = "topology.acker.executors";

pub enum Key {
    /// One of [`KEYS`], with the prefix.
    Ours(String),
    /// Storm's spelling of this key of ours.
    Storms(String),
    /// Storm's number of ackers, which says whether tuples are tracked.
    Ackers,
    /// The entry of this component in [`PARALLELISM`].
    Parallelism(String),
    /// Storm's, with no meaning here.
    Ignored,
    /// The user's own.
    Other,
}

impl Key {
    /// Whether tuplewire reads it.
    pub fn is_read(&self) -> bool {
        !matches!(self, Self::Ignored | Self::Other)
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    KEYS.iter().map(|(name, _)| *name)
}

/// Whether keys that tuplewire reads can be nested under this one.
pub fn is_heading(key: &str) -> bool {
    let start = format!("{}.", key.trim().to_lowercase());
    KEYS.iter().filter_map(|(_, storm)| *storm).chain([PREFIX, ACKERS]).any(|read| read.starts_with(&start))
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
    // A component's name keeps its case and its dashes.
    if let Some((start, rest)) = key.trim().split_at_checked(PARALLELISM.len())
        && let Some(name) = rest.strip_prefix('.').filter(|name| !name.is_empty())
        && start.eq_ignore_ascii_case(PARALLELISM)
    {
        return Ok(Key::Parallelism(name.to_owned()));
    }
    let key = key.trim().to_lowercase();
    if let Some(name) = key.strip_prefix(PREFIX) {
        let own = names().find(|own| *own == name.replace('-', "_"));
        return own.map(|own| Key::Ours(format!("{PREFIX}{own}"))).ok_or_else(|| unknown(name, names()));
    }
    Ok(match KEYS.iter().find(|(_, storm)| *storm == Some(&key)) {
        Some((name, _)) => Key::Storms(format!("{PREFIX}{name}")),
        None if key == ACKERS => Key::Ackers,
        None if key.split_once('.').is_some_and(|(family, _)| STORM_FAMILIES.contains(&family)) => Key::Ignored,
        None if STORM_STEMS.iter().any(|stem| key.starts_with(stem)) => Key::Ignored,
        None => Key::Other,
    })
}
