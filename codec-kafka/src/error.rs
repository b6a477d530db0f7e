//! What can go wrong with Kafka.

use std::fmt;

/// The result of a Kafka call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for code that reacts to errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A property is missing or cannot be used.
    Config,
    /// A value has no bytes, or bytes are not a value.
    Serialization,
    /// No broker answered in time, the topic is not there yet, or the registry's schema store is down. It may pass.
    Unavailable,
    /// The producer's queue stayed full for `max.block.ms`.
    QueueFull,
    /// The record is larger than the producer or the broker allows.
    TooLarge,
    /// The broker or the client refused for another reason.
    Broker,
}

/// An error of a serializer or a client, with the record's place where there is one.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    record: Option<Box<(String, u32, i64)>>,
}

impl Error {
    /// An error for your own serializer or deserializer to return.
    pub fn custom(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Serialization, message)
    }

    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), record: None }
    }

    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    #[cfg(feature = "client")]
    pub(crate) fn at(self, topic: &str, partition: u32, offset: i64) -> Self {
        Self { record: Some(Box::new((topic.to_owned(), partition, offset))), ..self }
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The topic, partition and offset of a record that cannot be decoded.
    pub fn record(&self) -> Option<(&str, u32, i64)> {
        self.record.as_deref().map(|(topic, partition, offset)| (topic.as_str(), *partition, *offset))
    }
}

impl From<tuplewire_core::Error> for Error {
    fn from(error: tuplewire_core::Error) -> Self {
        let may_pass = error.kind() == tuplewire_core::ErrorKind::Unavailable;
        Self::new(if may_pass { ErrorKind::Unavailable } else { ErrorKind::Serialization }, error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((topic, partition, offset)) = self.record() {
            write!(f, "topic {topic:?}, partition {partition}, offset {offset}: ")?;
        }
        f.write_str(&self.message)
    }
}

// `main` and `unwrap` print `Debug`, and the cause must be readable there.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
