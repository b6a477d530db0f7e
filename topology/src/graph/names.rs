//! How tasks and streams are named.

use std::fmt;

use tuplewire_derive::Codec;

/// The stream that `emits` declares and `emit` uses.
pub const DEFAULT_STREAM: &str = "default";

/// Identifies a task within its topology. It can travel in a tuple.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Codec)]
#[codec(transparent)]
pub struct TaskId(pub(crate) u32);

impl TaskId {
    pub(crate) fn at(position: usize) -> Self {
        Self(position as u32)
    }

    pub(crate) fn position(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names a stream: `"split"` for a component's default one, or `("split", "errors")`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StreamRef {
    pub(crate) component: String,
    pub(crate) stream: String,
}

impl StreamRef {
    /// The component that emits the stream.
    pub fn component(&self) -> &str {
        &self.component
    }

    /// The stream's name within its component.
    pub fn stream(&self) -> &str {
        &self.stream
    }
}

impl<C: Into<String>, S: Into<String>> From<(C, S)> for StreamRef {
    fn from((component, stream): (C, S)) -> Self {
        Self { component: component.into(), stream: stream.into() }
    }
}

macro_rules! default_stream_from {
    ($($name:ty),*) => {$(
        impl From<$name> for StreamRef {
            fn from(component: $name) -> Self {
                (component, DEFAULT_STREAM).into()
            }
        }
    )*};
}
default_stream_from!(&str, String, &String);

impl fmt::Display for StreamRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stream.as_str() {
            DEFAULT_STREAM => f.write_str(&self.component),
            stream => write!(f, "{}/{stream}", self.component),
        }
    }
}

/// Why `collect` refuses a direct stream, and what to do.
pub(crate) const DIRECT_IS_NOT_COLLECTED: &str = "a direct stream cannot be collected; collect a bolt that takes it";

/// How a stream is declared, for a message.
pub(crate) fn declaring_methods(is_direct: bool) -> &'static str {
    if is_direct { "`emits_direct`" } else { "`emits` or `emits_on`" }
}

/// Names in backticks for a message, or "none".
pub(crate) fn quoted(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
