//! Holds any serde deserializer to the limits, which neither format does by itself.

use std::cell::RefCell;
use std::fmt;

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use tuplewire_core::Error;
use tuplewire_core::internal::{Budget, EMPTY_ITEM_COST};

/// No real payload has more items than this for each byte. Any further ones take no bytes at all.
const ITEMS_PER_BYTE: usize = 8;

struct State {
    budget: Budget,
    free_items: usize,
    /// Kept here because postcard's errors cannot hold a message.
    refusal: Option<Error>,
}

// `Deserialize` takes no argument, and ciborium accepts nothing else.
thread_local! {
    static STATE: RefCell<Option<State>> = const { RefCell::new(None) };
}

/// Runs `read`, in which every [`Guarded`] value is paid for from `budget`.
pub fn within_limits<T>(budget: &mut Budget, bytes: usize, read: impl FnOnce() -> T) -> Result<T, Error> {
    let outer =
        STATE.replace(Some(State { budget: *budget, free_items: bytes.saturating_mul(ITEMS_PER_BYTE), refusal: None }));
    let value = read();
    let state = STATE.replace(outer).expect("it was set above");
    *budget = state.budget;
    state.refusal.map_or(Ok(value), Err)
}

fn spend<E: de::Error>(cost: impl FnOnce(&mut State) -> Result<(), Error>) -> Result<(), E> {
    STATE.with_borrow_mut(|state| {
        let Some(state) = state else { return Ok(()) };
        cost(state).map_err(|refusal| {
            state.refusal = Some(refusal);
            E::custom("over a limit")
        })
    })
}

fn nested<T, E: de::Error>(read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    spend(|state| state.budget.enter())?;
    let value = read();
    spend(|state| {
        state.budget.leave();
        Ok(())
    })?;
    value
}

fn pay_for<T, E: de::Error>(item: Option<T>) -> Result<Option<T>, E> {
    spend(|state| {
        let least = if state.free_items == 0 { EMPTY_ITEM_COST } else { 0 };
        state.free_items = state.free_items.saturating_sub(1);
        state.budget.charge(1, size_of::<T>().max(least))
    })?;
    Ok(item)
}

/// A `T` that is deserialized under the limits.
pub struct Guarded<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Guarded<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(Limited(deserializer)).map(Self)
    }
}

/// Wraps each of serde's roles, so that the limits follow the value all the way down.
struct Limited<X>(X);

macro_rules! forward_requests {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Self::Error> {
            self.0.$method($($argument,)* Limited(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Limited<D> {
    type Error = D::Error;

    forward_requests! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple(length: usize)
        deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! forward_scalars {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        fn $method<E: de::Error>(self $(, $value: $type)?) -> Result<Self::Value, E> {
            self.0.$method($($value)?)
        }
    )*};
}

macro_rules! forward_nested {
    ($($method:ident($role:ident))*) => {$(
        fn $method<A: $role<'de>>(self, access: A) -> Result<Self::Value, A::Error> {
            nested(|| self.0.$method(Limited(access)))
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Limited<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    forward_scalars! {
        visit_none() visit_unit() visit_bool(v: bool) visit_char(v: char) visit_f32(v: f32) visit_f64(v: f64)
        visit_i8(v: i8) visit_i16(v: i16) visit_i32(v: i32) visit_i64(v: i64) visit_i128(v: i128)
        visit_u8(v: u8) visit_u16(v: u16) visit_u32(v: u32) visit_u64(v: u64) visit_u128(v: u128)
        visit_str(v: &str) visit_borrowed_str(v: &'de str) visit_string(v: String)
        visit_bytes(v: &[u8]) visit_borrowed_bytes(v: &'de [u8]) visit_byte_buf(v: Vec<u8>)
    }

    forward_nested! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer)
        visit_seq(SeqAccess) visit_map(MapAccess) visit_enum(EnumAccess)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Limited<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(Limited(deserializer))
    }
}

/// A claimed length earns little memory before its items have been seen.
fn cautious(hint: Option<usize>) -> Option<usize> {
    hint.map(|count| count.min(64))
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Limited<A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        pay_for(self.0.next_element_seed(Limited(seed))?)
    }

    fn size_hint(&self) -> Option<usize> {
        cautious(self.0.size_hint())
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Limited<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        pay_for(self.0.next_key_seed(Limited(seed))?)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        pay_for::<S::Value, _>(None)?;
        self.0.next_value_seed(Limited(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        cautious(self.0.size_hint())
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Limited<A> {
    type Error = A::Error;
    type Variant = Limited<A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error> {
        self.0.variant_seed(Limited(seed)).map(|(variant, rest)| (variant, Limited(rest)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Limited<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Limited(seed))
    }

    forward_requests! {
        tuple_variant(length: usize)
        struct_variant(fields: &'static [&'static str])
    }
}
