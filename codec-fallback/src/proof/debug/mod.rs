//! Compares two values by their `Debug` text, which shows what serde is not told.
//!
//! It also shows what is no part of a value: addresses, counters and the order of a hash table. Those differ
//! between two readings of the same bytes as well, which is how they are told from a real difference.

mod describe;
mod scan;
mod serde_fields;
mod skipped;

use std::collections::BTreeMap;
use std::fmt::{self, Debug, Write};

use tuplewire_core::internal::ensure_stack;

use self::describe::describe;
use self::scan::{Group, Member, SkippedMembers, scan, scan_until};
pub use self::serde_fields::SerdeFields;
use self::skipped::{Skipped, Skips};
use super::difference::{Difference, REREADS};
use super::digest::{hash_text, mix};

/// Beyond this many, members are counted together.
const MOST_PLACES: usize = 8192;

/// A value that differs in more than order is read again only until this many items have been seen.
const REREAD_ITEMS: usize = 1 << 18;

/// A skipped field can hold a cache of any size, or a cycle. If its text is this much longer than all that arrives,
/// the comparison ends there.
const LONGEST_SKIPPED: usize = 4096;

pub enum Verdict {
    Same,
    /// Only fields that serde is never told of differ. This is one of them, as `Type.field`.
    Skipped(String),
    Differs {
        difference: Difference,
        /// Whether another variant arrives.
        in_variant: bool,
        /// Whether a hand-written `Debug` may be showing a skipped field.
        may_be_skipped: bool,
    },
}

/// The hash and the length of a value's `Debug` text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Text {
    hash: u64,
    pub length: usize,
}

impl Text {
    /// `None` if the text is longer than `longest`, or cannot be written.
    pub fn of(value: &dyn Debug, longest: usize) -> Option<Self> {
        let mut hasher = TextHasher { text: Self { hash: 0, length: 0 }, longest };
        write!(hasher, "{value:?}").ok().map(|()| hasher.text)
    }
}

struct TextHasher {
    text: Text,
    longest: usize,
}

impl Write for TextHasher {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.text.length += piece.len();
        // A skipped field can hold a cycle.
        if self.text.length > self.longest || ensure_stack(0).is_err() {
            return Err(fmt::Error);
        }
        self.text.hash = mix(self.text.hash, hash_text(piece));
        Ok(())
    }
}

/// Compares two values whose texts differ. `reread` decodes the payload once more.
#[cold]
pub fn compare<'a>(
    sent: &dyn Debug,
    arrived: &dyn Debug,
    arrived_length: usize,
    serde_fields: &SerdeFields,
    reread: &dyn Fn() -> Option<Box<dyn Debug + 'a>>,
) -> Result<Verdict, fmt::Error> {
    let Skips { members: skipped, may_be_anywhere } = Skips::of(arrived, serde_fields)?;
    let mut before = Summary::default();
    let longest_skipped = arrived_length.saturating_add(LONGEST_SKIPPED);
    if let Some(field) = scan_until(sent, &skipped, longest_skipped, &mut |groups| before.add(groups))? {
        return Ok(Verdict::Skipped(field));
    }
    let after = Summary::of(arrived, &skipped)?;

    let mut skipped_field = None;
    let mut suspects = Vec::new();
    for (&member, place) in &before.places {
        let there = after.sums(member);
        if place.sums.in_order == there.in_order {
            continue;
        }
        let is_default = !there.has_content && there.heads == place.sums.heads;
        match skipped.get(&member) {
            Some(Skipped::Surely) => skipped_field = Some(&place.name),
            Some(Skipped::Perhaps) if is_default => skipped_field = Some(&place.name),
            _ => suspects.push(member),
        }
    }

    let is_reordered = |member: &Member| before.sums(*member).in_any_order == after.sums(*member).in_any_order;
    for round in 0..REREADS {
        if suspects.is_empty() || (round * after.items > REREAD_ITEMS && !suspects.iter().all(is_reordered)) {
            break;
        }
        let Some(again) = reread() else { break };
        let again = Summary::of(&again, &skipped)?;
        suspects.retain(|&member| {
            let first = after.sums(member);
            let second = again.sums(member);
            if is_reordered(&member) {
                first.in_order == second.in_order
            } else {
                first.in_any_order == second.in_any_order
            }
        });
    }

    let Some(&member) = suspects.iter().min_by_key(|member| before.places[member].depth) else {
        return Ok(skipped_field.cloned().map_or(Verdict::Same, Verdict::Skipped));
    };
    let in_variant = before.sums(member).heads != after.sums(member).heads;
    let difference = describe([sent, arrived], member, &skipped, usize::MAX);
    Ok(Verdict::Differs { difference, in_variant, may_be_skipped: may_be_anywhere })
}

/// The text of a value, summed for each field of each type.
#[derive(Default)]
struct Summary {
    places: BTreeMap<Member, Place>,
    items: usize,
}

struct Place {
    name: String,
    /// The fewest groups around any of its items.
    depth: usize,
    sums: Sums,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    in_order: u64,
    in_any_order: u64,
    /// Of the names of the structs and variants that it holds.
    heads: u64,
    has_content: bool,
}

impl Summary {
    fn of(value: &dyn Debug, skipped: &SkippedMembers) -> Result<Self, fmt::Error> {
        let mut summary = Self::default();
        scan(value, skipped, &mut |groups| summary.add(groups))?;
        Ok(summary)
    }

    fn add(&mut self, groups: &[Group]) {
        let group = &groups[groups.len() - 1];
        let item = &group.item;
        let has_room = self.places.len() < MOST_PLACES || self.places.contains_key(&item.location.place);
        let member = if has_room { item.location.place } else { Member::default() };
        let empty = || Place { name: String::new(), depth: usize::MAX, sums: Sums::default() };
        let place = self.places.entry(member).or_insert_with(empty);
        if item.member == Some(member) && place.name.is_empty() {
            place.name = group.member_name();
        }
        place.depth = place.depth.min(groups.len());
        place.sums.in_order = place.sums.in_order.wrapping_add(mix(item.location.path_hash, item.own));
        place.sums.in_any_order = place.sums.in_any_order.wrapping_add(item.own);
        place.sums.has_content |= item.has_content;
        if item.member == Some(member) || item.location.skipped.is_none() {
            place.sums.heads = place.sums.heads.wrapping_add(item.head);
        }
        self.items += 1;
    }

    fn sums(&self, member: Member) -> Sums {
        self.places.get(&member).map_or_else(Sums::default, |place| place.sums)
    }
}
