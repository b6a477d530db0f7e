//! What a component has declared about event time.

use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// Whether it gives the topology event time. Without any such component, no watermark is tracked.
    pub is_declared: bool,
    /// How far a spout's watermark follows its latest tuple.
    pub lag: Option<Duration>,
    pub idle_after: Option<Duration>,
    /// How many milliseconds a bolt's output stays behind its input.
    pub delay: i64,
}

impl Default for Timing {
    fn default() -> Self {
        Self { is_declared: false, lag: None, idle_after: Some(Duration::from_secs(5)), delay: 0 }
    }
}

/// Rounded up, and at most `i64::MAX`.
pub(crate) fn milliseconds(duration: Duration) -> i64 {
    duration.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(i64::MAX)
}
