//! Finds a key that a map or a set has twice.

#[derive(Default)]
pub(crate) struct Keys {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Keys {
    pub fn push(&mut self, key: &[u8]) {
        self.bytes.extend_from_slice(key);
        self.ends.push(self.bytes.len());
    }

    fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// The position of the first key that equals an earlier one.
    pub fn first_repeated(&self) -> Option<usize> {
        if (1..self.ends.len()).all(|index| self.get(index - 1) < self.get(index)) {
            return None;
        }
        let mut order: Vec<_> = (0..self.ends.len()).collect();
        order.sort_by_key(|index| self.get(*index));
        order.windows(2).filter(|pair| self.get(pair[0]) == self.get(pair[1])).map(|pair| pair[1]).min()
    }
}
