//! Byte buffers that are used again, so that a running topology allocates none.

use std::ops::{Deref, DerefMut};

use parking_lot::Mutex;

const MAX_SPARE: usize = 256;

/// A buffer that one huge tuple has grown past this is freed.
pub(super) const MAX_KEPT_BYTES: usize = 256 << 10;

static SPARE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

#[derive(Clone, Default)]
pub(crate) struct Buffer(Vec<u8>);

impl Buffer {
    pub fn spare() -> Self {
        Self(SPARE.lock().pop().unwrap_or_default())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if (1..=MAX_KEPT_BYTES).contains(&self.0.capacity()) {
            self.0.clear();
            let mut spare = SPARE.lock();
            if spare.len() < MAX_SPARE {
                spare.push(std::mem::take(&mut self.0));
            }
        }
    }
}

impl Deref for Buffer {
    type Target = Vec<u8>;

    #[inline]
    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}
