//! Decides whether the value that was read back is the one that is sent.
//!
//! Three things can see a difference, and each can also see one that is not there:
//!
//! - what the values tell serde has the order of hash tables;
//! - `PartialEq` fails on NaN, on pointers and on skipped fields;
//! - `Debug` has addresses, capacities and skipped fields.
//!
//! What also differs between two readings of the same bytes is no part of the value.

use std::any::type_name;
use std::cell::OnceCell;
use std::fmt::{self, Debug};
use std::mem::discriminant;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tuplewire_core::internal::{Budget, Comparers};

use super::debug::{self, SerdeFields, Text, Verdict};
use super::difference::{Difference, REREADS};
use super::digest::Order;
use super::locate::locate;
use crate::format::Format;
use crate::read::{Arrival, BufferUse};
use crate::walk::Node;

/// The value that is sent.
pub struct Sent<'a, T> {
    pub value: &'a T,
    pub comparers: Comparers<T>,
    /// The limits before the value.
    pub budget: Budget,
    /// Under [`Order::Everywhere`].
    pub digest: u64,
}

/// A difference that is sent all the same.
pub enum Skipped {
    /// In this field, of which serde is never told.
    Field(String),
    /// It may be in a skipped field, and nothing says where it is.
    Unnamed,
}

/// Fails if `arrival`, which was read from `payload`, is not the value that is sent.
#[inline]
pub fn compare<T: Serialize + DeserializeOwned>(
    sent: &Sent<'_, T>,
    arrival: &Arrival<T>,
    format: Format,
    payload: &[u8],
) -> Result<Option<Skipped>, Difference> {
    let tells_the_same = Node::new(&arrival.value, sent.budget).walk(Order::Everywhere).ok() == Some(sent.digest);
    let is_equal = sent.comparers.equal.map(|equal| equal(sent.value, &arrival.value));
    // Nearly every value ends here. An `untagged` enum can take another variant that tells the same.
    if tells_the_same && arrival.buffer_use != BufferUse::Untagged && is_equal.unwrap_or(sent.comparers.debug.is_none())
    {
        return Ok(None);
    }
    let comparison = Comparison { sent, arrival, format, payload, is_equal, verdict: OnceCell::new() };
    if !tells_the_same {
        comparison.by_serde()?;
    }
    comparison.by_traits()
}

struct Comparison<'a, T> {
    sent: &'a Sent<'a, T>,
    arrival: &'a Arrival<T>,
    format: Format,
    payload: &'a [u8],
    /// What `PartialEq` says, if the type has it.
    is_equal: Option<bool>,
    verdict: OnceCell<Option<Verdict>>,
}

impl<T: Serialize + DeserializeOwned> Comparison<'_, T> {
    /// The values tell serde different things. That is excused only if it is the order of a hash table.
    #[inline(never)]
    fn by_serde(&self) -> Result<(), Difference> {
        let agree = |order| self.digest(self.sent.value, order) == self.digest(&self.arrival.value, order);
        let is_equal = self.is_equal == Some(true);
        if (is_equal && agree(Order::Nowhere)) || agree(Order::InLists) {
            return Ok(());
        }
        let (order, is_excused) = if agree(Order::Nowhere) {
            let looks_the_same = matches!(self.verdict(), Some(Verdict::Same | Verdict::Skipped(_)));
            (Order::InLists, looks_the_same || self.varies(Order::InLists))
        } else {
            // A table can also be written as one text, or as the fields of a tuple.
            (Order::Nowhere, self.has_reordered_bytes() && (is_equal || self.varies(Order::Nowhere)))
        };
        if is_excused {
            return Ok(());
        }
        Err(locate(&self.node(self.sent.value), &self.node(&self.arrival.value), order))
    }

    /// Looks for what serde is not told.
    #[inline(never)]
    fn by_traits(&self) -> Result<Option<Skipped>, Difference> {
        if self.is_equal == Some(true) && self.arrival.buffer_use != BufferUse::Untagged {
            return Ok(None);
        }
        match (self.is_equal, self.verdict()) {
            (_, Some(Verdict::Differs { difference, in_variant: true, .. })) => Err(difference.clone()),
            (Some(true), _) => Ok(None),
            (_, Some(Verdict::Differs { may_be_skipped: true, .. })) if self.has_room_to_skip() => {
                Ok(Some(Skipped::Unnamed))
            }
            (_, Some(Verdict::Differs { difference, .. })) => Err(difference.clone()),
            _ if self.is_another_variant() => {
                Err(Difference::at_root("it would arrive as another variant, which tells serde the same"))
            }
            (_, Some(Verdict::Skipped(field))) => Ok(Some(Skipped::Field(field.clone()))),
            (Some(false), _) if self.is_equality_sound() => self.judge_inequality(),
            _ => Ok(None),
        }
    }

    /// Only `PartialEq` sees a difference, and it does not say where.
    fn judge_inequality(&self) -> Result<Option<Skipped>, Difference> {
        let has_debug = self.sent.comparers.debug.is_some();
        // `Debug` would have shown another variant.
        if self.has_room_to_skip() || (has_debug && self.arrival.buffer_use == BufferUse::Untagged) {
            return Ok(Some(Skipped::Unnamed));
        }
        Err(Difference::at_root(if has_debug {
            "`PartialEq` finds a difference that neither serde nor `Debug` shows"
        } else {
            "`PartialEq` finds a difference that serde does not show (with `Debug`, the sender could name the field, \
             and would accept a `#[serde(skip)]` one)"
        }))
    }

    /// Whether a skipped field is a likely cause of a difference that nothing locates.
    fn has_room_to_skip(&self) -> bool {
        match self.arrival.buffer_use {
            BufferUse::None => self.arrival.has_unread_room,
            // The buffer hides the sizes of its types.
            BufferUse::Fields => true,
            // Another variant is as likely.
            BufferUse::Untagged => false,
        }
    }

    fn node<'v>(&self, value: &'v T) -> Node<'v, T> {
        Node::new(value, self.sent.budget)
    }

    fn digest(&self, value: &T, order: Order) -> Option<u64> {
        self.node(value).walk(order).ok()
    }

    fn reread(&self) -> Option<Box<T>> {
        self.format.read(self.payload, self.sent.budget).ok().map(|arrival| Box::new(arrival.value))
    }

    /// Whether two readings of the payload tell serde different things, as those of a hash table do.
    fn varies(&self, order: Order) -> bool {
        let first = self.digest(&self.arrival.value, order);
        (0..REREADS).any(|_| self.reread().is_some_and(|again| self.digest(&again, order) != first))
    }

    /// Whether the two values are written as the same bytes in another order.
    fn has_reordered_bytes(&self) -> bool {
        let write = |value| self.format.write(value, false);
        let (Ok(sent), Ok(arrived)) = (write(self.sent.value), write(&self.arrival.value)) else { return false };
        sent != arrived && byte_counts(&sent) == byte_counts(&arrived)
    }

    /// With NaN, or with pointers that are compared by address, not even two readings of the payload are equal.
    fn is_equality_sound(&self) -> bool {
        let Some(equal) = self.sent.comparers.equal else { return false };
        self.reread().is_some_and(|again| equal(&self.arrival.value, &again))
    }

    /// It needs no trait, but sees only the outermost type. A `Cow` changes its variant and stays equal.
    fn is_another_variant(&self) -> bool {
        self.arrival.was_buffered()
            && discriminant(self.sent.value) != discriminant(&self.arrival.value)
            && !type_name::<T>().starts_with("alloc::borrow::Cow<")
    }

    /// What `Debug` shows. `None` if the type lacks it, or if it fails.
    fn verdict(&self) -> Option<&Verdict> {
        self.verdict.get_or_init(|| self.compare_texts()).as_ref()
    }

    fn compare_texts(&self) -> Option<Verdict> {
        let debug = self.sent.comparers.debug?;
        let sent = fmt::from_fn(|f| debug(self.sent.value, f));
        let arrived = fmt::from_fn(|f| debug(&self.arrival.value, f));
        let arrived_text = Text::of(&arrived, usize::MAX)?;
        if Text::of(&sent, arrived_text.length) == Some(arrived_text) {
            return Some(Verdict::Same);
        }
        let reread = || {
            let again = self.reread()?;
            Some(Box::new(fmt::from_fn(move |f| debug(&again, f))) as Box<dyn Debug>)
        };
        let serde_fields = SerdeFields::of(&self.node(self.sent.value), self.arrival.was_buffered());
        debug::compare(&sent, &arrived, arrived_text.length, &serde_fields, &reread).ok()
    }
}

fn byte_counts(bytes: &[u8]) -> [usize; 256] {
    let mut counts = [0; 256];
    for &byte in bytes {
        counts[usize::from(byte)] += 1;
    }
    counts
}
