//! When a list that is decoded into may keep its allocation.

/// A list keeps room for so many times its items, and for `SPARE_BYTES` more. Without a bound, each list in a reused
/// value would keep the most that it ever held, and their sum could pass any limit.
const SPARE_FACTOR: usize = 16;
const SPARE_BYTES: usize = 512;

/// The largest capacity that is kept for `count` items.
#[inline(always)]
pub fn most_kept<T>(count: usize) -> usize {
    count.saturating_mul(SPARE_FACTOR).saturating_add(SPARE_BYTES / size_of::<T>().max(1))
}

/// Empties `items`, and gives it room for `count`.
#[inline(always)]
pub fn clear_for<T>(items: &mut Vec<T>, count: usize) {
    clear_or_allocate(items, count, count);
}

/// As [`clear_for`], with the capacity that a new allocation is to have, if that is more.
#[inline(always)]
pub fn clear_or_allocate<T>(items: &mut Vec<T>, count: usize, capacity: usize) {
    items.clear();
    if items.capacity() < count || items.capacity() > most_kept::<T>(count) {
        *items = Vec::with_capacity(capacity.max(count));
    }
}
