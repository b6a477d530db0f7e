//! The ways in which a derived type's field travels, or is filled in.
//!
//! The inherent items apply if their bounds hold. Otherwise the name resolves to the item of
//! [`Unmet`], so the derive's one check of the field is the only error that the user sees.

use std::any::TypeId;
use std::marker::PhantomData;

use super::never;
use crate::Result;
use crate::codec::{Codec, CodecFor, Comparers, Declaration, Decode, Describer, read_with, within, write_compared};
use crate::schema::Shape;
use crate::types::FixedWidth;
use crate::via::{OwnCodec, Via, round_trip, write_via};
use crate::wire::{Flat, FlatSource, Room, Source, Verbatim, Writer};

/// A field that travels by its type's own codec.
pub struct Own<T: ?Sized>(PhantomData<T>);

impl<T: Codec + ?Sized> Own<T> {
    /// Whether the field can be written.
    pub const WRITES: bool = true;

    /// Whether it takes no bytes.
    pub const EMPTY: bool = T::EMPTY;

    /// Its size, if that is always the same.
    pub const FLAT: Flat = T::FLAT;

    /// Whether its memory is its bytes.
    pub const VERBATIM: Verbatim<T> = T::VERBATIM;

    /// Its shape.
    pub fn shape(describer: &mut Describer<'_>) -> Shape {
        describer.of::<T>()
    }

    /// Writes it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put(out: &mut Writer<'_>, value: &T, step: &'static str) -> Result<()> {
        within(value.write_wire(out), step)
    }

    /// Writes it as part of a flat value.
    #[inline(always)]
    pub fn put_flat(room: &mut Room<'_>, value: &T) {
        value.write_flat(room);
    }
}

impl<'de, T: Decode<'de>> Own<T> {
    /// Whether the field can be read.
    pub const READS: bool = true;

    /// Reads it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(input: &mut Source<'de, '_>, step: &'static str) -> Result<T> {
        within(T::read(input), step)
    }

    /// Reads it into its old value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_into(value: &mut T, input: &mut Source<'de, '_>, step: &'static str) -> Result<()> {
        within(value.read_into(input), step)
    }

    /// Reads it as part of a flat value.
    #[inline(always)]
    pub fn get_flat(input: &mut FlatSource<'_>) -> T {
        T::read_flat(input)
    }
}

impl<T: Decode<'static>> Own<T> {
    /// Reads it with nothing to borrow from, so that it can outlive the input.
    #[inline]
    pub fn get_static(input: &mut Source<'_, '_>, step: &'static str) -> Result<T> {
        let mut detached = Source::new(&[], input.rules);
        detached.rest = input.rest;
        detached.budget = input.budget;
        detached.rewritten = input.rewritten;
        let outcome = T::read(&mut detached);
        input.rest = detached.rest;
        input.budget = detached.budget;
        within(outcome, step)
    }
}

/// A field with `#[codec(fixed)]`.
pub struct Fixed<T>(PhantomData<T>);

#[expect(missing_docs, reason = "each item mirrors one of `Own`")]
impl<T: FixedWidth> Fixed<T> {
    pub const WRITES: bool = true;
    pub const EMPTY: bool = T::EMPTY;

    pub fn shape(_: &mut Describer<'_>) -> Shape {
        T::describe()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put(out: &mut Writer<'_>, value: &T, step: &'static str) -> Result<()> {
        within(value.write_wire(out), step)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(input: &mut Source<'_, '_>, step: &'static str) -> Result<T> {
        within(T::read(input), step)
    }
}

/// A field, or a whole type, that travels by the codec `C`.
pub struct With<T, C>(PhantomData<(T, C)>);

#[expect(missing_docs, reason = "each item mirrors one of `Own`")]
impl<T: 'static, C: CodecFor<T> + 'static> With<T, C> {
    pub const WRITES: bool = true;
    pub const EMPTY: bool = false;

    pub fn shape(describer: &mut Describer<'_>) -> Shape {
        describer.field_with::<T, C>()
    }

    /// The shape of a field with `name`. `Pin` is a type that only this field has.
    pub fn pinned_shape<Pin: 'static>(describer: &mut Describer<'_>, name: &str) -> Shape {
        describer.field_named::<T, C>(TypeId::of::<(T, C, Pin)>(), name.to_owned())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put_compared(out: &mut Writer<'_>, value: &T, comparers: Comparers<T>, step: &'static str) -> Result<()> {
        within(write_compared::<T, C>(value, out, comparers), step)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(input: &mut Source<'_, '_>, step: &'static str) -> Result<T> {
        within(read_with::<T, C>(input), step)
    }
}

impl<T: 'static, C: CodecFor<T>> With<T, C> {
    /// The shape of a whole type.
    pub fn declare(describer: &mut Describer<'_>, declaration: &Declaration, arguments: &[String]) -> Shape {
        describer.derived_with::<T, C>(declaration, arguments)
    }

    /// Writes a whole type.
    #[inline(always)]
    pub fn write(out: &mut Writer<'_>, value: &T, comparers: Comparers<T>) -> Result<()> {
        write_compared::<T, C>(value, out, comparers)
    }

    /// Reads a whole type.
    #[inline(always)]
    pub fn read(input: &mut Source<'_, '_>) -> Result<T> {
        read_with::<T, C>(input)
    }
}

/// A field, or a whole type, that travels by the adapter `A`.
pub struct Adapted<T, A>(PhantomData<(T, A)>);

#[expect(missing_docs, reason = "each item mirrors one of `Own` or `With`")]
impl<T, A: Via<T>> Adapted<T, A> {
    pub const WRITES: bool = true;
    pub const EMPTY: bool = A::EMPTY;

    pub fn shape(describer: &mut Describer<'_>) -> Shape {
        A::describe(describer)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put_compared(out: &mut Writer<'_>, value: &T, comparers: Comparers<T>, step: &'static str) -> Result<()> {
        within(Self::write(out, value, comparers), step)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(input: &mut Source<'_, '_>, step: &'static str) -> Result<T> {
        within(A::read(input), step)
    }

    #[inline(always)]
    pub fn write(out: &mut Writer<'_>, value: &T, comparers: Comparers<T>) -> Result<()> {
        write_via::<T, A>(value, out, comparers)
    }

    #[inline(always)]
    pub fn read(input: &mut Source<'_, '_>) -> Result<T> {
        A::read(input)
    }

    pub fn round_trip(input: &mut Source<'_, '_>, out: &mut Writer<'_>, own: OwnCodec<T>) -> Option<Result<bool>> {
        round_trip::<T, A>(input, out, own)
    }
}

/// A field that takes its value from `Default`.
pub struct Defaulted<T>(PhantomData<T>);

impl<T: Default> Defaulted<T> {
    /// Whether the field can be made.
    pub const HAS_DEFAULT: bool = true;

    /// Makes it.
    #[inline]
    pub fn make() -> T {
        T::default()
    }
}

/// The items of a field whose type lacks what its way needs.
#[expect(missing_docs, reason = "each item mirrors an inherent one")]
pub trait Unmet<T: ?Sized> {
    const WRITES: bool = false;
    const READS: bool = false;
    const EMPTY: bool = false;
    const HAS_DEFAULT: bool = false;
    const FLAT: Flat = Flat::NO;
    const VERBATIM: Verbatim<T> = Verbatim::NO;

    /// Stops the build of a program that would call one of these, should the derive's check have let it pass.
    const REFUSED: () = panic!("a field lacks its codec; state what it needs in `#[codec(bound = \"..\")]`");

    fn shape(_: &mut Describer<'_>) -> Shape {
        refuse(Self::REFUSED)
    }

    fn pinned_shape<Pin>(_: &mut Describer<'_>, _: &str) -> Shape {
        refuse(Self::REFUSED)
    }

    fn declare(_: &mut Describer<'_>, _: &Declaration, _: &[String]) -> Shape {
        refuse(Self::REFUSED)
    }

    fn put(_: &mut Writer<'_>, _: &T, _: &'static str) -> Result<()> {
        refuse(Self::REFUSED)
    }

    fn put_compared<U>(_: &mut Writer<'_>, _: &T, _: Comparers<U>, _: &'static str) -> Result<()> {
        refuse(Self::REFUSED)
    }

    fn write<U>(_: &mut Writer<'_>, _: &T, _: Comparers<U>) -> Result<()> {
        refuse(Self::REFUSED)
    }

    fn get<U>(_: &mut Source<'_, '_>, _: &'static str) -> Result<U> {
        refuse(Self::REFUSED)
    }

    fn get_into<U>(_: &mut U, _: &mut Source<'_, '_>, _: &'static str) -> Result<()> {
        refuse(Self::REFUSED)
    }

    fn put_flat(_: &mut Room<'_>, _: &T) {
        refuse(Self::REFUSED)
    }

    fn get_flat<U>(_: &mut FlatSource<'_>) -> U {
        refuse(Self::REFUSED)
    }

    fn get_static<U>(_: &mut Source<'_, '_>, _: &'static str) -> Result<U> {
        refuse(Self::REFUSED)
    }

    fn read<U>(_: &mut Source<'_, '_>) -> Result<U> {
        refuse(Self::REFUSED)
    }

    fn round_trip(_: &mut Source<'_, '_>, _: &mut Writer<'_>, _: OwnCodec<T>) -> Option<Result<bool>>
    where
        T: Sized,
    {
        refuse(Self::REFUSED)
    }

    fn make<U>() -> U {
        refuse(Self::REFUSED)
    }
}

fn refuse<T>((): ()) -> T {
    never()
}

impl<T: ?Sized> Unmet<T> for Own<T> {}
impl<T> Unmet<T> for Fixed<T> {}
impl<T, C> Unmet<T> for With<T, C> {}
impl<T, A> Unmet<T> for Adapted<T, A> {}
impl<T> Unmet<T> for Defaulted<T> {}
