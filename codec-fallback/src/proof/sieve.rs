//! Finds a part in which two long series differ, in constant memory and a few passes.

use super::digest::mix;

const BITS: u32 = 10;

/// One of the two values that are compared.
#[derive(Clone, Copy)]
pub enum Side {
    Sent,
    Arrived,
}

/// Sums the parts of one series by some bits of their keys.
pub struct Sieve {
    /// Only the keys whose lowest `shift` bits are `low_bits` pass.
    shift: u32,
    low_bits: u64,
    buckets: Vec<Bucket>,
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    sum: u64,
    count: usize,
    first: Option<usize>,
}

impl Sieve {
    /// Adds the part at `position`. Parts of the two series that belong together have the same `key`.
    pub fn add(&mut self, position: usize, key: u64, digest: u64) {
        if key % (1 << self.shift) == self.low_bits {
            let bucket = &mut self.buckets[(key >> self.shift) as usize % (1 << BITS)];
            bucket.sum = bucket.sum.wrapping_add(mix(key, digest));
            bucket.count += 1;
            bucket.first.get_or_insert(position);
        }
    }
}

/// The positions of a part that differs. It may be on one side only.
#[derive(Clone, Copy)]
pub struct Positions {
    pub sent: Option<usize>,
    pub arrived: Option<usize>,
}

/// Calls `fill` with each side until one differing part is left. `None` if the series are the same.
pub fn differing_part(mut fill: impl FnMut(Side, &mut Sieve)) -> Option<Positions> {
    let mut shift = 0;
    let mut low_bits = 0;
    let mut last_count = usize::MAX;
    loop {
        let [sent, arrived] = [Side::Sent, Side::Arrived].map(|side| {
            let mut sieve = Sieve { shift, low_bits, buckets: vec![Bucket::default(); 1 << BITS] };
            fill(side, &mut sieve);
            sieve.buckets
        });
        let differing = (0..sent.len()).filter(|&index| sent[index].sum != arrived[index].sum);
        let index = differing.min_by_key(|&index| sent[index].first.unwrap_or(usize::MAX))?;
        let count = sent[index].count.max(arrived[index].count);
        low_bits |= (index as u64) << shift;
        shift += BITS;
        if count == 1 || count == last_count || shift >= u64::BITS {
            return Some(Positions { sent: sent[index].first, arrived: arrived[index].first });
        }
        last_count = count;
    }
}
