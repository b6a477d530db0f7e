//! Measures the memory that no size shows, such as the `Default` of a skipped `Box`.
//!
//! No allocator tells a library what a call has allocated, so this asks the system. Only values that are larger
//! than their parts ask, and only in a read that takes a while. Other threads grow the process too, so two things
//! count: the pages that this thread has touched, and untouched pages that appear steadily while it reads.

use std::fs::File;
use std::io::Read;
use std::time::{Duration, Instant};

use tuplewire_core::internal::Budget;
use tuplewire_core::{Error, ErrorKind, Result};

/// The values between two looks at the clock, and the time between two measurements.
const VALUES_PER_LOOK: u32 = 32;
const INTERVAL: Duration = Duration::from_millis(1);

/// The least size of a page. With larger ones the growth is underrated, never overrated.
const PAGE: usize = 4096;

/// Text is bounded by the size limit alone. This much growth for each byte of the payload may be text.
const TEXT_PER_BYTE: usize = 4;

/// The measure is rough, so this much growth is put down to the allocator and to other threads.
const NOISE: usize = 64 << 20;

pub struct Growth {
    /// The limits at the start of the read.
    budget: Budget,
    payload: usize,
    values: u32,
    due: Option<Instant>,
    /// It is kept apart, since few reads last long enough to need it.
    tally: Option<Box<Tally>>,
}

impl Growth {
    #[inline]
    pub fn new(budget: Budget, payload: usize) -> Self {
        Self { budget, payload, values: 0, due: None, tally: None }
    }

    /// Notes a value that may own more than was paid for.
    #[inline]
    pub fn check(&mut self) -> Result<()> {
        self.values = self.values.wrapping_add(1);
        if self.values.is_multiple_of(VALUES_PER_LOOK) { self.check_if_due() } else { Ok(()) }
    }

    #[cold]
    fn check_if_due(&mut self) -> Result<()> {
        let now = Instant::now();
        if now < *self.due.get_or_insert(now + INTERVAL) {
            return Ok(());
        }
        self.due = Some(now + INTERVAL);
        let Some(sample) = Sample::now() else { return Ok(()) };
        let pages = self.tally.get_or_insert_with(|| Box::new(Tally::new(sample))).add(sample);
        let excused = self.payload.saturating_mul(TEXT_PER_BYTE).saturating_add(NOISE);
        let bytes = pages.saturating_mul(PAGE).saturating_sub(excused);
        let mut budget = self.budget;
        budget.charge(1, bytes).map_err(|_| {
            let message = "fields that serde fills in by itself, as for `#[serde(skip)]`, pass the allocation limit; \
                           send fewer items, or raise `Limits::max_allocation`";
            Error::new(ErrorKind::Limit, message)
        })
    }
}

/// The growth of one read, in pages.
struct Tally {
    first: Sample,
    last: Sample,
    /// The untouched pages that appeared between the last two samples.
    last_step: usize,
    untouched: usize,
}

impl Tally {
    fn new(first: Sample) -> Self {
        Self { first, last: first, last_step: 0, untouched: 0 }
    }

    /// Gives the pages that the read has added so far.
    fn add(&mut self, now: Sample) -> usize {
        let step = now.untouched.saturating_sub(self.last.untouched);
        // An allocator touches a page of each block that it hands out, and a single leap is not this read's.
        if now.faults > self.last.faults {
            self.untouched += step.min(2 * self.last_step);
        }
        self.last = now;
        self.last_step = step;
        let faults = now.faults.saturating_sub(self.first.faults);
        let touched = faults.min(now.resident.saturating_sub(self.first.resident));
        touched + self.untouched.min(now.untouched.saturating_sub(self.first.untouched))
    }
}

#[derive(Clone, Copy)]
struct Sample {
    /// The pages of the process that are in memory, and those that are only mapped, as zeroed ones are.
    resident: usize,
    untouched: usize,
    /// The pages that this thread has touched for the first time.
    faults: usize,
}

impl Sample {
    /// `None` on a system that does not tell.
    fn now() -> Option<Self> {
        let (anonymous, mapped) = with_text_of("/proc/self/statm", |text| {
            Some((number(text, 1)?.saturating_sub(number(text, 2)?), number(text, 5)?))
        })?;
        // The thread's name comes first, in parentheses, and may hold spaces.
        let faults = with_text_of("/proc/thread-self/stat", |text| number(text.rsplit_once(')')?.1, 7))?;
        Some(Self { resident: anonymous, untouched: mapped.saturating_sub(anonymous), faults })
    }
}

fn number(text: &str, position: usize) -> Option<usize> {
    text.split_ascii_whitespace().nth(position)?.parse().ok()
}

fn with_text_of<T>(path: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let mut text = [0; 256];
    let length = File::open(path).ok()?.read(&mut text).ok()?;
    parse(str::from_utf8(&text[..length]).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pages_after(samples: &[(usize, usize, usize)]) -> usize {
        let mut tally = Tally::new(Sample { resident: 0, untouched: 0, faults: 0 });
        let totals =
            samples.iter().map(|&(resident, untouched, faults)| tally.add(Sample { resident, untouched, faults }));
        totals.max().unwrap()
    }

    #[test]
    fn what_the_thread_touches_or_maps_steadily_counts() {
        assert_eq!(pages_after(&[(100, 0, 100), (200, 0, 200)]), 200);
        assert_eq!(pages_after(&[(1, 500, 1), (2, 1000, 2), (3, 1500, 3)]), 1003);
    }

    #[test]
    fn the_growth_of_other_threads_does_not_count() {
        assert_eq!(pages_after(&[(9000, 0, 1), (18_000, 0, 2)]), 2);
        assert_eq!(pages_after(&[(1, 0, 1), (2, 9000, 2), (3, 9000, 3)]), 3);
        assert_eq!(pages_after(&[(0, 9000, 0), (0, 18_000, 0), (0, 27_000, 0)]), 0);
    }
}
