//! A hash of all that a value tells serde. It allocates nothing.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::failure::Failure;
use crate::hidden_state::HiddenState;
use crate::walk::{Head, Kind, Label, Leaf, Node, Observer, Parts};

/// Where the order of a sequence counts. That of a map never does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// This is the quickest to hash.
    Everywhere,
    /// In those that are not known to come from a hash table or a heap.
    InLists,
    Nowhere,
}

impl Order {
    #[inline]
    pub fn counts_in(self, head: &Head) -> bool {
        match (head.kind, self) {
            (Kind::Map, _) | (Kind::Sequence, Self::Nowhere) => false,
            (Kind::Sequence, Self::InLists) => !head.is_unordered() && !is_view_of_table(head.items_rust_name),
            _ => true,
        }
    }
}

/// Whether the type is an iterator over a hash table, or a list of pairs that borrow from a map.
fn is_view_of_table(rust_name: &str) -> bool {
    let is_iterator = ["::Iter<", "::Keys<", "::Values<"].iter().any(|name| rust_name.contains(name));
    rust_name.contains("<(&") || (is_iterator && rust_name.contains("hash"))
}

/// Adds `word` to a hash. For a given `state` no two words give the same.
#[inline(always)]
pub fn mix(state: u64, word: u64) -> u64 {
    let mixed = (state.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    mixed ^ mixed >> 29
}

#[inline]
pub fn hash_text(text: &str) -> u64 {
    if text.is_empty() { 0 } else { xxh3_64(text.as_bytes()) }
}

#[inline]
pub fn hash_label(label: Label) -> u64 {
    match label {
        Label::Plain(name) => mix(1, hash_text(name)),
        Label::Struct(name) => mix(2, hash_text(name)),
        Label::Variant(name, index, variant) => mix(mix(hash_text(name), index.into()), hash_text(variant)),
    }
}

impl Observer for Order {
    type Outcome = u64;
    type Parts = Digest;

    #[inline]
    fn leaf(self, leaf: Leaf<'_>) -> u64 {
        match leaf {
            Leaf::Scalar(kind, bits) => {
                // Its length, first letter and last letter tell the name of any scalar.
                let kind = kind.as_bytes();
                let kind = (kind.len() as u64) << 16 | (kind[0] as u64) << 8 | kind[kind.len() - 1] as u64;
                mix(mix(kind, (bits >> 64) as u64), bits as u64)
            }
            Leaf::Text(text) => mix(3, hash_text(text)),
            Leaf::Bytes(bytes) => mix(4, xxh3_64(bytes)),
            Leaf::Empty(label) => hash_label(label),
        }
    }

    #[inline]
    fn open(self, head: Head) -> Result<Digest, Failure> {
        Ok(Digest { order: self, is_ordered: self.counts_in(&head), state: hash_label(head.label), key: 0 })
    }

    fn hidden_state(self, hidden_state: HiddenState) -> Result<u64, Self> {
        Ok(hidden_state.hash)
    }
}

pub struct Digest {
    order: Order,
    is_ordered: bool,
    state: u64,
    key: u64,
}

impl Parts for Digest {
    type Outcome = u64;

    #[inline]
    fn part<T: Serialize + ?Sized>(&mut self, name: &'static str, part: Node<'_, T>) -> Result<(), Failure> {
        let part = part.walk(self.order)?;
        self.state = if self.is_ordered {
            mix(self.state ^ hash_text(name), part)
        } else {
            self.state.wrapping_add(mix(self.key, part))
        };
        Ok(())
    }

    fn key<T: Serialize + ?Sized>(&mut self, key: Node<'_, T>) -> Result<(), Failure> {
        self.key = key.walk(self.order)?;
        Ok(())
    }

    #[inline]
    fn close(self) -> u64 {
        mix(self.state, 5)
    }
}
