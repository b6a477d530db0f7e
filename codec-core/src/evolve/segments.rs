//! Puts reordered fields in the reader's order, in time proportional to the body.
//!
//! Fields are rewritten in the writer's order. The output is cut into segments at their bounds, and each segment names
//! the one that is to follow it. One pass over that list then moves every byte to its place, however deeply reordered
//! structs are nested.

use std::ops::Range;

use crate::wire::Moved;

/// A struct with no more bytes and stretches than this is put in order at once, which frees its segments.
const SMALL_BYTES: usize = 1024;
const SMALL_STRETCHES: usize = 32;

#[derive(Clone, Copy)]
struct Segment {
    /// Where it starts in the output, and in the list of stretches. It ends where the next in the `Vec` starts.
    byte: usize,
    stretch: usize,
    next: usize,
}

#[derive(Default)]
pub(super) struct Segments {
    /// The last is still being written.
    list: Vec<Segment>,
    /// The first segment of each field of the structs that are open.
    fields: Vec<usize>,
    bytes: Vec<u8>,
    stretches: Vec<Moved>,
}

/// A struct that is being rewritten.
pub(super) struct Open {
    head: usize,
    first_field: usize,
}

impl Segments {
    pub fn clear(&mut self) {
        self.list.clear();
        self.fields.clear();
    }

    /// The memory that it has used for this message.
    #[inline]
    pub fn size(&self) -> usize {
        size_of_val(&self.list[..])
    }

    fn cut(&mut self, byte: usize, stretch: usize) -> usize {
        let index = self.list.len();
        self.list.push(Segment { byte, stretch, next: index + 1 });
        index
    }

    /// Starts a struct, after `byte` bytes and `stretch` stretches.
    pub fn open(&mut self, byte: usize, stretch: usize) -> Open {
        Open { head: self.cut(byte, stretch), first_field: self.fields.len() }
    }

    /// Starts a field.
    pub fn field(&mut self, byte: usize, stretch: usize) {
        let first = self.cut(byte, stretch);
        self.fields.push(first);
    }

    /// Ends a struct, whose fields are wanted in `order`.
    pub fn close(&mut self, Open { head, first_field }: Open, order: &[usize], output: &mut [u8], moved: &mut [Moved]) {
        self.field(output.len(), moved.len());
        let starts = &self.fields[first_field..];
        let mut last = head;
        for &field in order {
            self.list[last].next = starts[field];
            last = starts[field + 1] - 1;
        }
        self.list[last].next = self.list.len() - 1;
        self.fields.truncate(first_field);
        let Segment { byte, stretch, .. } = self.list[head];
        if output.len() - byte <= SMALL_BYTES && moved.len() - stretch <= SMALL_STRETCHES {
            self.arrange(head, output, moved);
        }
    }

    /// Puts all that has been written since `open` in order now.
    pub fn settle(&mut self, open: Open, output: &mut [u8], moved: &mut [Moved]) {
        self.arrange(open.head, output, moved);
    }

    /// Ends the body.
    #[inline]
    pub fn finish(&mut self, output: &mut [u8], moved: &mut [Moved]) {
        if !self.list.is_empty() {
            self.arrange(0, output, moved);
        }
    }

    /// Puts the segments from `first` on in order, and forgets them.
    fn arrange(&mut self, first: usize, output: &mut [u8], moved: &mut [Moved]) {
        let start = self.list[first];
        self.bytes.clear();
        self.stretches.clear();
        let mut index = first;
        while let Some(segment) = self.list.get(index) {
            let (bytes, stretches) = self.extent(index, output.len(), moved.len());
            let place = start.byte + self.bytes.len();
            self.stretches.extend(moved[stretches].iter().map(|it| Moved { to: it.to - segment.byte + place, ..*it }));
            self.bytes.extend_from_slice(&output[bytes]);
            index = segment.next;
        }
        output[start.byte..].copy_from_slice(&self.bytes);
        moved[start.stretch..].copy_from_slice(&self.stretches);
        self.list.truncate(first);
    }

    fn extent(&self, index: usize, all_bytes: usize, all_stretches: usize) -> (Range<usize>, Range<usize>) {
        let Segment { byte, stretch, .. } = self.list[index];
        match self.list.get(index + 1) {
            Some(following) => (byte..following.byte, stretch..following.stretch),
            None => (byte..all_bytes, stretch..all_stretches),
        }
    }
}
