//! Waits that grow: before a retry, and between warnings.

use std::time::{Duration, Instant};

/// A wait that doubles, up to a bound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

impl Backoff {
    pub fn after(self, earlier_waits: u32) -> Duration {
        self.first.saturating_mul(2u32.saturating_pow(earlier_waits)).min(self.longest)
    }
}

/// Lets the first warning of a kind through at once, and later ones ever more rarely.
#[derive(Default)]
pub(crate) struct Throttle {
    allowed: u32,
    next: Option<Instant>,
}

impl Throttle {
    const GAP: Backoff = Backoff { first: Duration::from_secs(2), longest: Duration::from_secs(60) };

    pub fn allows(&mut self, now: Instant) -> bool {
        if self.next.is_some_and(|next| now < next) {
            return false;
        }
        self.next = Some(now + Self::GAP.after(self.allowed));
        self.allowed = self.allowed.saturating_add(1);
        true
    }
}
