//! Finds the place at which two values tell serde different things, one level at a time.
//!
//! Each round walks both values down to the positions found so far, and hashes the parts there. If the two nodes differ
//! in kind, count or field names, that is the place. Otherwise `sieve` finds a part that differs, and the next round
//! goes into it.

use serde::Serialize;

use super::difference::Difference;
use super::digest::{Order, hash_label, hash_text, mix};
use super::path::path_to;
use super::sieve::{Positions, Side, Sieve, differing_part};
use crate::failure::Failure;
use crate::hidden_state::HiddenState;
use crate::walk::{Head, Kind, Leaf, Node, Observer, Parts};

/// The difference between two values whose digests under `order` differ.
#[cold]
pub fn locate<T: Serialize>(sent: &Node<'_, T>, arrived: &Node<'_, T>, order: Order) -> Difference {
    let mut positions = [Vec::new(), Vec::new()];
    loop {
        let mut outlines = [Outline::default(), Outline::default()];
        let part = differing_part(|side, sieve| {
            let side = side as usize;
            outlines[side] = Outline::default();
            let outliner = Outliner { order, positions: &positions[side], outline: &mut outlines[side], sieve };
            // Both values have been walked whole before.
            let _ = [sent, arrived][side].walk(outliner);
        });
        let [here, there] = &outlines;
        let path = || path_to(sent, &positions[Side::Sent as usize]);
        if let Some(hidden_state) = here.hidden_state {
            return Difference { path: path(), what: format!("serde leaves out {hidden_state}") };
        }
        let differing_heads = here.heads.iter().zip(&there.heads).find(|(sent, arrived)| sent.digest != arrived.digest);
        let what = match (differing_heads, part) {
            (Some((sent, arrived)), _) => format!("{} would arrive as {}", sent.text, arrived.text),
            _ if here.count != there.count => {
                format!("its number of parts would go from {} to {}", here.count, there.count)
            }
            _ if here.names != there.names => "it would arrive with other fields".to_owned(),
            (None, Some(Positions { sent: Some(sent), arrived: Some(arrived) })) => {
                positions[Side::Sent as usize].push(sent);
                positions[Side::Arrived as usize].push(arrived);
                continue;
            }
            _ => "it would arrive with other items or keys".to_owned(),
        };
        return Difference { path: path(), what };
    }
}

/// A value without its parts.
#[derive(Default)]
struct Outline {
    /// Its wrappers, and then itself.
    heads: Vec<Described>,
    count: usize,
    /// A hash of the names of its fields.
    names: u64,
    /// What it keeps from serde.
    hidden_state: Option<&'static str>,
}

struct Described {
    digest: u64,
    text: String,
}

/// Outlines the value at the end of `positions`, and sieves its parts.
struct Outliner<'a> {
    order: Order,
    positions: &'a [usize],
    outline: &'a mut Outline,
    sieve: &'a mut Sieve,
}

impl<'a> Observer for Outliner<'a> {
    type Outcome = ();
    type Parts = Outlining<'a>;

    fn leaf(self, leaf: Leaf<'_>) {
        self.outline.heads.push(Described { digest: self.order.leaf(leaf), text: leaf.to_string() });
    }

    fn open(self, head: Head) -> Result<Outlining<'a>, Failure> {
        if self.positions.is_empty() {
            let text = format!("`{}(..)`", head.label).replace("`option(", "`Some(");
            self.outline.heads.push(Described { digest: mix(hash_label(head.label), 0), text });
        }
        Ok(Outlining { is_set: !Order::InLists.counts_in(&head), outliner: self, kind: head.kind, position: 0, key: 0 })
    }

    fn hidden_state(self, hidden_state: HiddenState) -> Result<(), Self> {
        self.outline.hidden_state = Some(hidden_state.what);
        Ok(())
    }
}

struct Outlining<'a> {
    outliner: Outliner<'a>,
    kind: Kind,
    is_set: bool,
    position: usize,
    key: u64,
}

impl Parts for Outlining<'_> {
    type Outcome = ();

    fn part<T: Serialize + ?Sized>(&mut self, name: &'static str, part: Node<'_, T>) -> Result<(), Failure> {
        let Outliner { order, positions, outline, sieve } = &mut self.outliner;
        let position = self.position;
        self.position += 1;
        match positions.split_first() {
            _ if self.kind == Kind::Wrapper => part.walk(Outliner { order: *order, positions, outline, sieve }),
            Some((&next, positions)) if next == position => {
                part.walk(Outliner { order: *order, positions, outline, sieve })
            }
            Some(_) => Ok(()),
            None => {
                let digest = part.walk(*order)?;
                outline.count += 1;
                outline.names = mix(outline.names, hash_text(name));
                let key = match self.kind {
                    Kind::Map => self.key,
                    _ if self.is_set => digest,
                    _ => position as u64,
                };
                sieve.add(position, key, digest);
                Ok(())
            }
        }
    }

    fn key<T: Serialize + ?Sized>(&mut self, key: Node<'_, T>) -> Result<(), Failure> {
        if self.outliner.positions.is_empty() {
            self.key = key.walk(self.outliner.order)?;
        }
        Ok(())
    }

    fn close(self) {}
}
