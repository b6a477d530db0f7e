//! Counts of durations, in buckets that double.

use std::time::Duration;

use tuplewire_derive::Codec;

const BUCKETS: usize = 32;

/// The first bucket ends at 2^6 ns, and the last but one at 69 s.
const FIRST_BITS: u32 = 6;

#[derive(Clone, Debug, Default, PartialEq, Eq, Codec)]
pub(crate) struct Histogram {
    counts: [u64; BUCKETS],
    pub sum: Duration,
}

impl Histogram {
    /// Counts so many durations that together take `total`, as if they were equal.
    #[inline]
    pub fn add(&mut self, total: Duration, count: u64) {
        let Some(each) = (total.as_nanos() as u64).checked_div(count) else { return };
        let bits = u64::BITS - (each.saturating_sub(1) >> FIRST_BITS).leading_zeros();
        self.counts[(bits as usize).min(BUCKETS - 1)] += count;
        self.sum = self.sum.saturating_add(total);
    }

    pub fn plus(&self, other: &Self) -> Self {
        let counts = std::array::from_fn(|bucket| self.counts[bucket].saturating_add(other.counts[bucket]));
        Self { counts, sum: self.sum.saturating_add(other.sum) }
    }

    pub fn minus(&self, earlier: &Self) -> Self {
        let counts = std::array::from_fn(|bucket| self.counts[bucket].saturating_sub(earlier.counts[bucket]));
        Self { counts, sum: self.sum.saturating_sub(earlier.sum) }
    }

    pub fn count(&self) -> u64 {
        self.counts.into_iter().fold(0, u64::saturating_add)
    }

    /// The end and the count of each bucket. The last one also has all that is longer.
    pub fn buckets(&self) -> impl ExactSizeIterator<Item = (Duration, u64)> {
        self.counts.iter().enumerate().map(|(bucket, &count)| (Duration::from_nanos(1 << FIRST_BITS << bucket), count))
    }

    /// It takes the durations in a bucket to be evenly spread.
    pub fn quantile(&self, quantile: f64) -> Option<Duration> {
        let mut rank = quantile.clamp(0.0, 1.0) * self.count() as f64;
        for (end, count) in self.buckets().filter(|(_, count)| *count > 0) {
            if rank <= count as f64 {
                return Some(end.mul_f64(0.5 + rank / count as f64 / 2.0));
            }
            rank -= count as f64;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantile_is_within_a_factor_of_two() {
        let mut histogram = Histogram::default();
        assert_eq!(histogram.quantile(0.5), None);
        histogram.add(Duration::from_micros(990), 99);
        histogram.add(Duration::from_secs(1), 1);
        for (quantile, expected) in [(0.0, 1e-5), (0.99, 1e-5), (0.995, 1.0), (1.0, 1.0)] {
            let ratio = histogram.quantile(quantile).unwrap().as_secs_f64() / expected;
            assert!((0.5..2.0).contains(&ratio), "{quantile}: {ratio}");
        }
    }
}
