//! The bytes that have been read from a source and not yet used.

use std::io::{self, Read};

use crate::records::BLOCK_SIZE;

pub struct Input<R> {
    pub source: R,
    /// All of it is initialised, and `start..end` of it is unused input.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl<R: Read> Input<R> {
    pub fn new(source: R) -> Self {
        Self { source, buffer: Vec::new(), start: 0, end: 0 }
    }

    /// Lets `take` take bytes off the front.
    pub fn taking<T>(&mut self, take: impl FnOnce(&mut &[u8]) -> T) -> T {
        let mut unused = &self.buffer[self.start..self.end];
        let taken = take(&mut unused);
        self.start = self.end - unused.len();
        taken
    }

    /// Reads until there are `wanted` bytes, and says whether the source has ended before that.
    ///
    /// The buffer grows with the bytes that have come, and not with what a block claims.
    pub fn fill(&mut self, wanted: usize) -> io::Result<bool> {
        while self.end - self.start < wanted {
            let unused = self.end - self.start;
            // Moving no more bytes than were used keeps the time linear.
            if self.start >= unused && self.start > 0 {
                self.buffer.copy_within(self.start..self.end, 0);
                (self.start, self.end) = (0, unused);
            }
            if self.end == self.buffer.len() {
                let more = (wanted - unused).min(self.end).max(2 * BLOCK_SIZE);
                self.buffer.resize(self.end + more, 0);
            }
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => return Ok(true),
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }
}
