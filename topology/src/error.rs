//! What can go wrong in a topology.

use std::fmt;

use tuplewire_derive::Codec;

/// Any error, so that `?` works on all of them in a spout or bolt.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// What spouts and bolts return.
pub type Result<T, E = BoxError> = std::result::Result<T, E>;

/// What went wrong, for code that reacts to errors.
// It has a codec, so a new variant would change the fingerprint of what programs may have stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Codec)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The topology is not well formed.
    Topology,
    /// The config or the registry cannot be used, or does not fit the saved state.
    Config,
    /// An emit was refused.
    Emit,
    /// A tuple lacks the field, or has another type there. Or a key of state belongs to another task.
    Field,
    /// A spout or bolt returned an error or panicked.
    Task,
    /// The workers could not be started.
    Launch,
    /// A worker process ended without being told to.
    WorkerDied,
    /// A worker has been silent for longer than the peer timeout.
    Unresponsive,
    /// A worker did not join within the connect timeout.
    MissingWorker,
    /// A connection between workers broke.
    LinkCut,
    /// Bytes between workers fail their checksum or make no sense, or a checkpoint cannot be read or written.
    Damaged,
    /// A frame claims more bytes than any real one has.
    FrameTooLarge,
    /// Two workers do not share the secret.
    WrongSecret,
    /// Two workers differ in protocol, topology or schemas.
    Mismatch,
    /// A tracked tuple, a drain, a checkpoint or a wait for rows ran out of time.
    TimedOut,
    /// The topology is being torn down because of another error. Return this one as it is.
    Aborted,
}

/// An error of the runtime, with the component and task where there is one.
#[derive(Clone, Codec)]
pub struct Error {
    details: Box<ErrorDetails>,
}

#[derive(Clone, Codec)]
struct ErrorDetails {
    kind: ErrorKind,
    message: String,
    task: Option<(String, usize)>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { details: Box::new(ErrorDetails { kind, message: message.to_string(), task: None }) }
    }

    pub(crate) fn config(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    pub(crate) fn aborted() -> Self {
        Self::new(ErrorKind::Aborted, "the topology is stopping because of another error")
    }

    pub(crate) fn in_task(mut self, component: &str, index: usize) -> Self {
        self.details.task = Some((component.to_owned(), index));
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.details.kind
    }

    /// The component that failed, if one did.
    pub fn component(&self) -> Option<&str> {
        self.details.task.as_ref().map(|(component, _)| component.as_str())
    }

    /// The failed task's index within its component.
    pub fn task_index(&self) -> Option<usize> {
        self.details.task.as_ref().map(|(_, index)| *index)
    }
}

/// An error and its causes on one line.
pub(crate) fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string);
    causes.fold(error.to_string(), |text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") })
}

pub(crate) fn panic_message(payload: &(dyn std::any::Any + Send)) -> String {
    let text = payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    format!("panicked: {}", text.unwrap_or("(no message)"))
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((component, index)) = &self.details.task {
            write!(f, "task {index} of `{component}` failed: ")?;
        }
        f.write_str(&self.details.message)
    }
}

// `main` and `unwrap` print `Debug`, and the cause must be readable there.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
