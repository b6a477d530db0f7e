//! The contenders on one data set. Each must give back every record before it is timed.

use std::collections::BTreeMap;
use std::hint::black_box;

use harness::{Entrant, Race, packed, timed};

pub type Messages = &'static [&'static [u8]];

/// A buffer is emptied after this many records, as a batch would be sent.
const BATCH: usize = 256;

pub trait Output: Default + 'static {
    fn empty(&mut self);
    fn bytes(&self) -> &[u8];
}

macro_rules! growing_outputs {
    ($($output:ty),*) => {$(
        impl Output for $output {
            fn empty(&mut self) {
                self.clear();
            }

            fn bytes(&self) -> &[u8] {
                self
            }
        }
    )*};
}
growing_outputs!(Vec<u8>, rkyv::util::AlignedVec);

/// Room that is there already, for the APIs that write into a slice.
pub struct Slab {
    memory: Vec<u8>,
    used: usize,
}

impl Slab {
    /// `write` returns how many bytes it has used.
    #[inline(always)]
    pub fn fill(&mut self, write: impl FnOnce(&mut [u8]) -> usize) {
        self.used += write(&mut self.memory[self.used..]);
    }
}

impl Default for Slab {
    fn default() -> Self {
        Self { memory: vec![0; 1 << 24], used: 0 }
    }
}

impl Output for Slab {
    fn empty(&mut self) {
        self.used = 0;
    }

    fn bytes(&self) -> &[u8] {
        &self.memory[..self.used]
    }
}

#[derive(Default)]
pub struct Field {
    pub race: Race,
    /// The mean bytes of a record, by contender.
    pub sizes: BTreeMap<&'static str, f64>,
}

impl Field {
    /// The records are read before each pass, or those that several contenders share would be the warmer.
    pub fn writer<T: PartialEq, O: Output>(
        &mut self,
        entrant: Entrant,
        records: &'static [T],
        write: impl FnMut(&T, &mut O) + 'static,
    ) -> Messages {
        self.prepared_writer(entrant, records, move || black_box(records) == records, write)
    }

    pub fn prepared_writer<T, O: Output>(
        &mut self,
        entrant: Entrant,
        records: &'static [T],
        prepare: impl Fn() -> bool + 'static,
        mut write: impl FnMut(&T, &mut O) + 'static,
    ) -> Messages {
        let mut output = O::default();
        let each = records.iter().map(|record| {
            output.empty();
            write(record, &mut output);
            output.bytes().to_vec()
        });
        let messages = packed(each, if entrant.1 == "rkyv" { 8 } else { 1 });
        let size = messages.iter().map(|message| message.len()).sum::<usize>() as f64 / records.len() as f64;
        self.sizes.entry(entrant.1).or_insert(size);
        self.race.add(entrant, records.len(), move || {
            assert!(black_box(prepare()));
            timed(|| {
                for batch in records.chunks(BATCH) {
                    output.empty();
                    for record in batch {
                        write(black_box(record), black_box(&mut output));
                    }
                    black_box(output.bytes());
                }
            })
        });
        messages
    }

    pub fn reader<T: PartialEq>(
        &mut self,
        name: &'static str,
        records: &[T],
        messages: Messages,
        mut read: impl FnMut(&'static [u8]) -> T + 'static,
    ) {
        assert!(
            records.iter().zip(messages).all(|(record, message)| read(message) == *record),
            "{name} changes a record"
        );
        self.race.add_reader(("decode", name), messages, read);
    }
}
