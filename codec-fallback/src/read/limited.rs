//! Wraps each of serde's roles, so that the limits follow the value all the way down.
//!
//! Values and failures go past the format, through a slot of the caller's. Postcard would lose a failure's message,
//! and in a debug build each frame that returns a value holds a copy of it.

use std::fmt;

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use tuplewire_core::internal::ensure_stack;

use super::buffering::{BufferUse, is_buffer};
use super::meter::{self, Dialect, spend};
use super::spare::Room;
use crate::failure::Failure;

/// A value up to this size fits in the stack that its parent has made sure of.
const SMALL_VALUE: usize = 128;

/// Reads a `T` under the thread's meter.
#[inline]
pub fn limited<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<T, Failure> {
    expect_value(size_of::<T>())?;
    T::deserialize(Limited::for_a::<T>(deserializer))
}

#[inline]
fn expect_value(size: usize) -> Result<(), Failure> {
    if size <= SMALL_VALUE {
        return Ok(());
    }
    spend(|meter| {
        meter.largest = meter.largest.max(size);
        ensure_stack(size)
    })
}

type Slot<T> = Option<Result<T, Failure>>;

/// The failure of a format that gave up before it filled the slot.
#[cold]
fn format_failure<T, E: fmt::Display>(outcome: Result<T, E>) -> Failure {
    match outcome {
        Err(error) => Failure::invalid(error),
        Ok(_) => Failure::invalid("the format gave no value"),
    }
}

/// A deserializer, or the access to a variant.
struct Limited<X> {
    inner: X,
    /// The size of the place that the value goes to, which its parent has paid for.
    paid: usize,
    /// Whether that place is serde's buffer.
    fills_buffer: bool,
}

impl<X> Limited<X> {
    #[inline]
    fn for_a<T>(inner: X) -> Self {
        Self { inner, paid: size_of::<T>(), fills_buffer: is_buffer::<T>() }
    }

    /// Pays for a value that is larger than its place, and so is boxed.
    #[inline]
    fn expect<T>(&self) -> Result<(), Failure> {
        let size = size_of::<T>();
        if size > self.paid {
            spend(|meter| meter.budget.charge(1, size))?;
        } else if size < self.paid {
            spend(|meter| meter.note_room(self.paid - size))?;
        }
        expect_value(size)
    }
}

macro_rules! forward_requests {
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Failure> {
            self.expect::<V::Value>()?;
            let mut slot = None;
            let outcome = self.inner.$method($($argument,)* Visit { visitor, slot: &mut slot });
            match slot {
                Some(value) => value,
                None => Err(format_failure(outcome)),
            }
        }
    )*};
}

/// Ciborium refuses to lend anything longer than its scratch buffer, so it is asked for an owned value.
macro_rules! forward_borrowing_requests {
    ($($method:ident or $owning:ident;)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
            self.expect::<V::Value>()?;
            let mut slot = None;
            let visit = Visit { visitor, slot: &mut slot };
            let outcome = match meter::dialect() {
                Dialect::Postcard => self.inner.$method(visit),
                Dialect::Cbor | Dialect::HumanReadableCbor => self.inner.$owning(visit),
            };
            match slot {
                Some(value) => value,
                None => Err(format_failure(outcome)),
            }
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Limited<D> {
    type Error = Failure;

    forward_requests! {
        deserialize_bool(); deserialize_char(); deserialize_f32(); deserialize_f64();
        deserialize_i8(); deserialize_i16(); deserialize_i32(); deserialize_i64(); deserialize_i128();
        deserialize_u8(); deserialize_u16(); deserialize_u32(); deserialize_u64(); deserialize_u128();
        deserialize_string(); deserialize_byte_buf();
        deserialize_option(); deserialize_unit(); deserialize_seq(); deserialize_map(); deserialize_ignored_any();
        deserialize_unit_struct(name: &'static str);
        deserialize_newtype_struct(name: &'static str);
        deserialize_tuple(length: usize);
        deserialize_tuple_struct(name: &'static str, length: usize);
        deserialize_struct(name: &'static str, fields: &'static [&'static str]);
        deserialize_enum(name: &'static str, variants: &'static [&'static str]);
    }

    forward_borrowing_requests! {
        deserialize_str or deserialize_string;
        deserialize_bytes or deserialize_byte_buf;
        deserialize_identifier or deserialize_any;
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        let is_buffer = is_buffer::<V::Value>();
        if is_buffer {
            // Only an `untagged` enum is asked for as itself, and then asks for a buffer.
            let usage = if self.fills_buffer { BufferUse::Fields } else { BufferUse::Untagged };
            spend(|meter| {
                meter.buffering.enter(usage);
                meter.largest = meter.largest.max(self.paid);
                Ok(())
            })?;
        } else {
            self.expect::<V::Value>()?;
        }
        let mut slot = None;
        let outcome = self.inner.deserialize_any(Visit { visitor, slot: &mut slot });
        if is_buffer {
            spend(|meter| {
                meter.growth.check()?;
                meter.buffering.leave(meter.budget, meter.largest)
            })?;
        }
        match slot {
            Some(value) => value,
            None => Err(format_failure(outcome)),
        }
    }

    fn is_human_readable(&self) -> bool {
        meter::dialect() == Dialect::HumanReadableCbor
    }
}

struct Visit<'s, V, T> {
    visitor: V,
    slot: &'s mut Slot<T>,
}

/// Goes one level down, into a `T`. If it may not, it leaves the reason in `slot`.
#[inline]
fn enter<T>(slot: &mut Slot<T>) -> bool {
    let entered = spend(|meter| {
        meter.budget.enter()?;
        ensure_stack(size_of::<T>())
    });
    entered.map_err(|failure| *slot = Some(Err(failure))).is_ok()
}

/// Comes back from [`enter`], having read parts of `parts_size` bytes in all.
#[inline]
fn leave<T>(slot: &mut Slot<T>, parts_size: usize) {
    let left = spend(|meter| {
        meter.budget.leave();
        meter.note_room(size_of::<T>().saturating_sub(parts_size))
    });
    if let Err(failure) = left {
        *slot = Some(Err(failure));
    }
}

macro_rules! forward_scalars {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        #[inline]
        fn $method<E: de::Error>(self $(, $value: $type)?) -> Result<(), E> {
            *self.slot = Some(self.visitor.$method($($value)?));
            Ok(())
        }
    )*};
}

macro_rules! forward_texts {
    ($($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method<E: de::Error>(self, text: $type) -> Result<(), E> {
            let paid = pay_for_text::<V::Value>(text.len());
            *self.slot = Some(paid.and_then(|()| self.visitor.$method(text)));
            Ok(())
        }
    )*};
}

#[inline]
fn pay_for_text<T>(bytes: usize) -> Result<(), Failure> {
    if !is_buffer::<T>() {
        return Ok(());
    }
    spend(|meter| {
        meter.buffering.add_text(bytes);
        Ok(())
    })
}

macro_rules! forward_wrappers {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<D: Deserializer<'de>>(self, inner: D) -> Result<(), D::Error> {
            if enter(self.slot) {
                *self.slot = Some(self.visitor.$method(Limited::for_a::<V::Value>(inner)));
                leave(self.slot, size_of::<V::Value>());
            }
            Ok(())
        }
    )*};
}

macro_rules! forward_collections {
    ($($method:ident($role:ident))*) => {$(
        #[inline]
        fn $method<A: $role<'de>>(self, access: A) -> Result<(), A::Error> {
            if enter(self.slot) {
                let room = Room::of::<V::Value>(access.size_hint().is_some());
                let mut items = Items { access, room, position: 0, size: 0 };
                *self.slot = Some(self.visitor.$method(&mut items));
                leave(self.slot, if is_standard_collection::<V::Value>() { usize::MAX } else { items.size });
            }
            Ok(())
        }
    )*};
}

/// Such a collection is larger than no items, and yet has nothing to hide.
#[inline]
fn is_standard_collection<T>() -> bool {
    let name = std::any::type_name::<T>();
    name.starts_with("alloc::") || name.starts_with("std::collections::")
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Visit<'_, V, V::Value> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.visitor.expecting(f)
    }

    forward_scalars! {
        visit_unit() visit_bool(v: bool) visit_char(v: char) visit_f32(v: f32) visit_f64(v: f64)
        visit_i8(v: i8) visit_i16(v: i16) visit_i32(v: i32) visit_i64(v: i64) visit_i128(v: i128)
        visit_u8(v: u8) visit_u16(v: u16) visit_u32(v: u32) visit_u64(v: u64) visit_u128(v: u128)
    }

    /// Ciborium calls null `None`, which the buffer does not take for a unit. It takes a unit for either.
    #[inline]
    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        let is_unit = is_buffer::<V::Value>() && meter::dialect() == Dialect::HumanReadableCbor;
        *self.slot = Some(if is_unit { self.visitor.visit_unit() } else { self.visitor.visit_none() });
        Ok(())
    }

    forward_texts! {
        visit_str(&str) visit_borrowed_str(&'de str) visit_string(String)
        visit_bytes(&[u8]) visit_borrowed_bytes(&'de [u8]) visit_byte_buf(Vec<u8>)
    }

    forward_wrappers!(visit_some visit_newtype_struct);

    forward_collections!(visit_seq(SeqAccess) visit_map(MapAccess));

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, inner: A) -> Result<(), A::Error> {
        if enter(self.slot) {
            *self.slot = Some(self.visitor.visit_enum(Limited::for_a::<V::Value>(inner)));
            // Any variant may have skipped fields.
            leave(self.slot, 0);
        }
        Ok(())
    }
}

struct Seed<'s, S, T> {
    seed: S,
    slot: &'s mut Slot<T>,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Seed<'_, S, S::Value> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<(), D::Error> {
        *self.slot = Some(self.seed.deserialize(Limited::for_a::<S::Value>(inner)));
        Ok(())
    }
}

/// The access to a sequence, a map or the fields of a struct.
struct Items<A> {
    access: A,
    room: Room,
    position: usize,
    /// The bytes of all items so far.
    size: usize,
}

impl<A> Items<A> {
    /// Pays for what the format has put into `slot`, or says why there is nothing.
    #[inline]
    fn settle<T, E: fmt::Display>(
        &mut self,
        slot: Slot<T>,
        outcome: Result<Option<()>, E>,
    ) -> Result<Option<T>, Failure> {
        let failure = match slot {
            Some(Ok(item)) => {
                let places = self.room.added_by(self.position);
                spend(|meter| meter.charge_item(size_of::<T>().saturating_mul(places)))?;
                self.size = self.size.saturating_add(size_of::<T>());
                return Ok(Some(item));
            }
            None if outcome.is_ok() => return Ok(None),
            Some(Err(failure)) => failure,
            None => format_failure(outcome),
        };
        Err(failure.within(self.position))
    }
}

/// A claimed length earns little memory before its items have been seen.
#[inline]
fn cautious(hint: Option<usize>) -> Option<usize> {
    hint.map(|count| count.min(64))
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Items<A> {
    type Error = Failure;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Failure> {
        expect_value(size_of::<S::Value>())?;
        let mut slot = None;
        let outcome = self.access.next_element_seed(Seed { seed, slot: &mut slot });
        let item = self.settle(slot, outcome);
        self.position += 1;
        item
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        cautious(self.access.size_hint())
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Items<A> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Failure> {
        expect_value(size_of::<S::Value>())?;
        let mut slot = None;
        let outcome = self.access.next_key_seed(Seed { seed, slot: &mut slot });
        // The names of a struct's fields are not kept, so they explain none of its size.
        let size = self.size;
        let key = self.settle(slot, outcome);
        self.size = size;
        key
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Failure> {
        expect_value(size_of::<S::Value>())?;
        let mut slot = None;
        let outcome = self.access.next_value_seed(Seed { seed, slot: &mut slot });
        let value = self.settle(slot, outcome.map(Some));
        self.position += 1;
        value?.ok_or_else(|| Failure::invalid("the format gave no value"))
    }

    fn size_hint(&self) -> Option<usize> {
        cautious(self.access.size_hint())
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Limited<A> {
    type Error = Failure;
    type Variant = Limited<A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), Failure> {
        let mut slot = None;
        let outcome = self.inner.variant_seed(Seed { seed, slot: &mut slot });
        match (slot, outcome) {
            (Some(variant), Ok(((), inner))) => Ok((variant?, Limited { inner, paid: self.paid, fills_buffer: false })),
            (_, outcome) => Err(format_failure(outcome)),
        }
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Limited<A> {
    type Error = Failure;

    fn unit_variant(self) -> Result<(), Failure> {
        self.inner.unit_variant().map_err(Failure::invalid)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Failure> {
        let mut slot = None;
        let outcome = self.inner.newtype_variant_seed(Seed { seed, slot: &mut slot });
        match slot {
            Some(value) => value,
            None => Err(format_failure(outcome)),
        }
    }

    forward_requests! {
        tuple_variant(length: usize);
        struct_variant(fields: &'static [&'static str]);
    }
}
