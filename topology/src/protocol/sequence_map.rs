//! A map whose keys are consecutive numbers, and mostly leave in about their order.

use std::collections::{BTreeMap, VecDeque};

/// The newest entries lie side by side, where they are found with no hash and few cache misses. An old one that would
/// keep many empty places alive is moved aside.
pub(super) struct SequenceMap<T> {
    newest: VecDeque<Option<T>>,
    /// The key of the first place in `newest`.
    first: u64,
    stragglers: BTreeMap<u64, T>,
    len: usize,
}

impl<T> SequenceMap<T> {
    pub fn new() -> Self {
        Self { newest: VecDeque::new(), first: 0, stragglers: BTreeMap::new(), len: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The key that [`push`](Self::push) uses next.
    #[inline]
    pub fn next_key(&self) -> u64 {
        self.first + self.newest.len() as u64
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.newest.push_back(Some(value));
        self.len += 1;
        while self.newest.len() > 4 * self.len + 1024 {
            self.stragglers.extend(self.newest.pop_front().flatten().map(|value| (self.first, value)));
            self.first += 1;
        }
    }

    #[inline]
    pub fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        match key.checked_sub(self.first) {
            Some(place) => self.newest.get_mut(place as usize)?.as_mut(),
            None => self.stragglers.get_mut(&key),
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, key: u64) -> Option<T> {
        let value = match key.checked_sub(self.first) {
            Some(place) => self.newest.get_mut(place as usize)?.take()?,
            None => self.stragglers.remove(&key)?,
        };
        self.len -= 1;
        while self.newest.pop_front_if(|place| place.is_none()).is_some() {
            self.first += 1;
        }
        Some(value)
    }

    pub fn oldest(&self) -> Option<(u64, &T)> {
        let mut newest = (self.first..).zip(&self.newest).filter_map(|(key, place)| Some((key, place.as_ref()?)));
        self.stragglers.first_key_value().map(|(key, value)| (*key, value)).or_else(|| newest.next())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.stragglers.values_mut().chain(self.newest.iter_mut().flatten())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_a_plain_map_and_stays_small_behind_entries_that_never_leave() {
        let mut map = SequenceMap::new();
        let mut model = BTreeMap::new();
        let random = &mut fastrand::Rng::with_seed(1);
        for key in 0..50_000 {
            assert_eq!(map.next_key(), key);
            map.push(key);
            model.insert(key, key);
            let leaving = if random.u16(..2000) == 0 { random.u64(..=key) } else { key.saturating_sub(9) };
            assert_eq!(map.get_mut(leaving), model.get_mut(&leaving));
            assert_eq!(map.remove(leaving), model.remove(&leaving));
            assert_eq!(map.oldest(), model.first_key_value().map(|(key, value)| (*key, value)));
        }
        assert!(map.newest.len() < 2000 && map.len() == model.len() && map.values_mut().eq(model.values_mut()));
        for key in model.into_keys() {
            assert_eq!(map.remove(key), Some(key));
        }
    }
}
