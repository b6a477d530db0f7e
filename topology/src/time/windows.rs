//! What users say about windows: their shape, and what to make of their tuples.

use std::fmt;
use std::hash::Hash;
use std::time::Duration;

use tuplewire_core::DecodeOwned;

use crate::config::LONGEST;
use crate::graph::milliseconds;
use crate::{Collector, Result, Tuple};

/// A tuple is added to each of its sliding windows.
const MAX_WINDOWS_OF_A_TUPLE: i64 = 100_000;

/// Folds the tuples of each window into an accumulator, for [`TopologyBuilder::window`](crate::TopologyBuilder::window).
///
/// ```
/// # use tuplewire_topology::*;
/// # use std::time::Duration;
/// struct Clicks;
///
/// impl Aggregate for Clicks {
///     type Key = String;
///     type State = u64;
///
///     fn add(&mut self, count: &mut u64, _: &Tuple) -> Result<()> {
///         *count += 1;
///         Ok(())
///     }
///
///     fn merge(&mut self, count: &mut u64, other: u64) -> Result<()> {
///         *count += other;
///         Ok(())
///     }
///
///     fn close(&mut self, user: String, window: Window, count: u64, out: &mut Collector) -> Result<()> {
///         out.emit((user, window.start(), count))?;
///         Ok(())
///     }
/// }
///
/// # let mut topology = Topology::builder("visits");
/// topology
///     .window("visits", 2, Windows::session(Duration::from_secs(1800)), |_| Ok(Clicks))
///     .fields("clicks", ["user"])
///     .emits(["user", "start", "count"]);
/// ```
pub trait Aggregate {
    /// The type of the grouping's field, a tuple of them if it has several, or `()` if it has none.
    type Key: DecodeOwned + Hash + Eq + Clone + 'static;

    /// The accumulator of one key in one window. It starts as its default, and is saved in checkpoints.
    type State: DecodeOwned + Default + 'static;

    /// Adds a tuple. An `Err` does what it does in [`Bolt::execute`](crate::Bolt::execute).
    fn add(&mut self, state: &mut Self::State, input: &Tuple<'_>) -> Result<()>;

    /// Adds a later session that a tuple has joined to this one. Only session windows need it.
    fn merge(&mut self, state: &mut Self::State, other: Self::State) -> Result<()> {
        let _ = (state, other);
        Err("two sessions have met, and the `Aggregate` has no `merge`".into())
    }

    /// Called once for each window that has had a tuple. What it emits has the window's last millisecond as its time, or
    /// for a count window that of its last tuple. An `Err` stops the topology.
    fn close(&mut self, key: Self::Key, window: Window, state: Self::State, out: &mut Collector) -> Result<()>;
}

/// The bounds of one window, in milliseconds since 1970. A count window starts at 0, and ends at its number of tuples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Window {
    pub(super) start: i64,
    pub(super) end: i64,
}

impl Window {
    /// The first time that belongs to it.
    pub fn start(&self) -> i64 {
        self.start
    }

    /// The first time that no longer belongs to it.
    pub fn end(&self) -> i64 {
        self.end
    }
}

/// How the tuples of each key are divided into windows. Durations count in whole milliseconds.
///
/// ```
/// # use std::time::Duration;
/// # use tuplewire_topology::Windows;
/// let minute = Duration::from_secs(60);
/// let last_hour = Windows::sliding(60 * minute, minute).late_to("late");
/// let visits = Windows::session(30 * minute);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Windows {
    pub(crate) kind: Kind,
    pub(crate) late_stream: Option<String>,
    pub(crate) problems: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Time(TimeKind),
    Count { size: u64 },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TimeKind {
    Sliding { size: i64, slide: i64, offset: i64 },
    Session { gap: i64 },
}

impl Windows {
    /// Windows of one size that follow one another, and start at its multiples.
    pub fn tumbling(size: Duration) -> Self {
        Self::sliding(size, size)
    }

    /// Windows of one size that start at the multiples of `slide`, so that a tuple is in several.
    pub fn sliding(size: Duration, slide: Duration) -> Self {
        let kind = TimeKind::Sliding { size: milliseconds(size), slide: milliseconds(slide), offset: 0 };
        let mut windows = Self::of(&[size, slide], Kind::Time(kind));
        if slide > size {
            windows.problems.push("slides by more than its size, which would leave tuples out".to_owned());
        }
        let count = milliseconds(size) / milliseconds(slide).max(1);
        if count > MAX_WINDOWS_OF_A_TUPLE {
            let problem = format!("would put each tuple in {count} windows, and the limit is {MAX_WINDOWS_OF_A_TUPLE}");
            windows.problems.push(problem);
        }
        windows
    }

    /// Windows that last until `gap` after their last tuple. Tuples that are exactly `gap` apart share one.
    pub fn session(gap: Duration) -> Self {
        Self::of(&[gap], Kind::Time(TimeKind::Session { gap: milliseconds(gap) }))
    }

    /// Windows of so many tuples, in the order of their arrival. They need no event time.
    pub fn count(size: u64) -> Self {
        let mut windows = Self::of(&[], Kind::Count { size });
        if size == 0 {
            windows.problems.push("needs windows of at least one tuple".to_owned());
        }
        windows
    }

    /// Moves the starts of tumbling or sliding windows later by so much, as for the days of a time zone.
    pub fn offset(mut self, by: Duration) -> Self {
        match &mut self.kind {
            Kind::Time(TimeKind::Sliding { slide, offset, .. }) => *offset = milliseconds(by) % (*slide).max(1),
            _ => self.problems.push("has an offset, which only tumbling and sliding windows can have".to_owned()),
        }
        self
    }

    /// Emits each tuple that is too late for all its windows on this stream. Default: they are counted and warned of.
    ///
    /// Declare the stream with the fields of the input. Their types must be registered.
    pub fn late_to(self, stream: impl Into<String>) -> Self {
        Self { late_stream: Some(stream.into()), ..self }
    }

    fn of(durations: &[Duration], kind: Kind) -> Self {
        let is_sane = |it: &Duration| !it.is_zero() && *it <= LONGEST && it.subsec_nanos().is_multiple_of(1_000_000);
        let mut problems = Vec::new();
        if !durations.iter().all(is_sane) {
            problems.push("needs durations of whole milliseconds, above zero and under ten years".to_owned());
        }
        Self { kind, late_stream: None, problems }
    }
}

/// It is the name of the state, so that open windows are not taken for those of another shape.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(TimeKind::Sliding { size, slide, offset }) => {
                write!(f, "windows of {size} ms every {slide} ms from {offset}")
            }
            Self::Time(TimeKind::Session { gap }) => write!(f, "sessions with a gap of {gap} ms"),
            Self::Count { size } => write!(f, "windows of {size} tuples"),
        }
    }
}
