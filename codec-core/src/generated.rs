//! What the macros' output calls. Not public API.

mod fields;
mod home;
mod packed;
mod probe;
mod skipped;

pub use std::borrow::ToOwned;
pub use std::string::ToString;
pub use std::vec::Vec;
pub use std::{concat, file, line};

pub use inventory;

pub use self::fields::{Adapted, Defaulted, Fixed, Own, Unmet, With};
pub use self::home::home;
pub use self::packed::{with_field, with_pointee};
pub use self::probe::{HoldsReference, Lacking, NoTraits, Probe, Unsendable, comparers};
pub use self::skipped::{get_skipped, put_skipped};
pub use crate::codec::{Comparers, Declaration, Describer, read_flat_or, replace, write_flat_or, write_with};
pub use crate::namespace::{Home, Namespace, TypeName};
pub use crate::registry::{LinkedCodec, LinkedGeneric, LinkedType, Selectable};
pub use crate::schema::{Body, ErasedOps, Field, OpaqueKind, Shape, Variant};
use crate::stack::ensure_room_inside;
pub use crate::types::FixedWidth;
pub use crate::via::{As, Same, Via};
pub use crate::wire::{Flat, FlatSource, Room, Source, Verbatim, verbatim};
pub use crate::{Codec, CodecFor, Decode, Error, Result, Writer};

/// Starts a derived type. If the registry overrides its codec, that writes it and this says how it went.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_write<T: 'static>(out: &mut Writer<'_>, value: &T) -> Option<Result<()>> {
    if out.rules.overridden
        && let Some(outcome) = out.by_override(value)
    {
        return Some(outcome);
    }
    out.budget.enter().err().map(Err)
}

/// As [`begin_write`], for a type with parameters.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_write_generic<T>(out: &mut Writer<'_>, value: &T) -> Option<Result<()>> {
    if out.rules.overridden
        && let Some(outcome) = out.outlined(|out| out.rules.policy?.write_generic_override(value, out))
    {
        return Some(outcome);
    }
    out.budget.enter().err().map(Err)
}

/// Ends what [`begin_write`] started.
#[inline(always)]
pub fn end_write(out: &mut Writer<'_>) -> Result<()> {
    out.budget.leave();
    Ok(())
}

/// Starts a derived type. If the registry overrides its codec, that reads it and this returns it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_read<T: 'static>(input: &mut Source<'_, '_>) -> Option<Result<T>> {
    if input.rules.overridden
        && let Some(outcome) = input.by_override()
    {
        return Some(outcome);
    }
    ensure_room_inside::<T>().and_then(|()| input.budget.enter()).err().map(Err)
}

/// As [`begin_read`], for a type with parameters.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_read_generic<T>(input: &mut Source<'_, '_>) -> Option<Result<T>> {
    if input.rules.overridden
        && let Some(outcome) = input.outlined(|input| input.rules.policy?.read_generic_override(input))
    {
        return Some(outcome);
    }
    ensure_room_inside::<T>().and_then(|()| input.budget.enter()).err().map(Err)
}

/// Ends what [`begin_read`] started.
#[inline(always)]
pub fn end_read(input: &mut Source<'_, '_>) {
    input.budget.leave();
}

/// Starts to read a struct into an old value, unless it is as quick to replace that.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_in_place<T: Codec>(input: &mut Source<'_, '_>) -> bool {
    !T::FLAT.applies() && is_reusable::<T>(input) && input.budget.enter().is_ok()
}

/// As [`begin_in_place`], for an enum that holds the variant with this index.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn begin_variant_in_place<T>(input: &mut Source<'_, '_>, index: u8) -> bool {
    std::mem::needs_drop::<T>() && is_reusable::<T>(input) && input.skip_byte(index) && input.budget.enter().is_ok()
}

/// An override or an error is left to `read`.
#[inline(always)]
fn is_reusable<T>(input: &Source<'_, '_>) -> bool {
    !input.rules.overridden && input.budget.has_levels(1) && ensure_room_inside::<T>().is_ok()
}

/// Writes a variant without fields, and ends its enum.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_unit(out: &mut Writer<'_>, index: u32) -> Result<()> {
    put_index(out, index)?;
    end_write(out)
}

/// Writes the index of a variant, and then its fields.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_variant<T>(
    out: &mut Writer<'_>,
    index: u32,
    value: &T,
    fields: impl FnOnce(&mut Writer<'_>, &T) -> Result<()>,
) -> Result<()> {
    put_index(out, index)?;
    fields(out, value)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn put_index(out: &mut Writer<'_>, index: u32) -> Result<()> {
    if index < 0x80 { out.byte(index as u8) } else { out.varint_u32(index) }
}

/// Reads the fields of a variant.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read_variant<'de, T>(
    input: &mut Source<'de, '_>,
    fields: impl FnOnce(&mut Source<'de, '_>) -> Result<T>,
) -> Result<T> {
    fields(input)
}

/// Reads the index of one of `count` variants.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn get_variant(input: &mut Source<'_, '_>, count: usize) -> Result<usize> {
    input.variant(count)
}

/// As `vec!`, which a crate without `std` lacks.
pub fn list<T, const N: usize>(items: [T; N]) -> Vec<T> {
    items.into()
}

/// What a derive says about one field. A table of these compiles to far less than a call for each.
pub struct FieldDeclaration {
    /// Its name.
    pub name: &'static str,
    /// Its part in a path, such as `::Circle.radius`.
    pub step: &'static str,
    /// Gives its shape.
    pub shape: fn(&mut Describer<'_>) -> Shape,
    /// Its former names.
    pub aliases: &'static [&'static str],
    /// The place of an unnamed field in its declaration.
    pub position: Option<usize>,
    /// Writes its default.
    pub fill: Option<fn(&mut Writer<'_>) -> Result<()>>,
    /// The name of the function that gives its default.
    pub function: Option<&'static str>,
}

/// Describes the fields of a struct or a variant.
pub fn fields(describer: &mut Describer<'_>, declarations: &[FieldDeclaration]) -> Vec<Field> {
    let describe = |declaration: &FieldDeclaration| {
        let field = Field::new(declaration.name, describer.within(declaration.step, declaration.shape));
        let field = declaration.aliases.iter().copied().fold(field, Field::alias);
        let field = declaration.position.into_iter().fold(field, Field::declared_at);
        let field = declaration.fill.into_iter().fold(field, Field::filled_by);
        declaration.function.into_iter().fold(field, Field::default_function)
    };
    declarations.iter().map(describe).collect()
}

/// Describes the variants of an enum in runs, so that a large one needs no more stack than a run.
pub fn variants(describer: &mut Describer<'_>, runs: &[fn(&mut Describer<'_>) -> Vec<Variant>]) -> Vec<Variant> {
    runs.iter().flat_map(|run| run(describer)).collect()
}

/// The shape that a type with an adapter would have without it.
pub fn own_shape<T>(describer: &mut Describer<'_>, body: fn(&mut Describer<'_>) -> Body) -> Option<Shape> {
    let declaration = Declaration::of_the_library(crate::codec::OwnValues::NAME);
    Some(describer.derived::<fn(T)>(&declaration, &[], body))
}

/// The name of a type argument that has no codec.
pub fn rust_name<T: ?Sized>() -> String {
    crate::names::short_type_name(std::any::type_name::<T>())
}

/// A case that an earlier check rules out, such as a variant index that [`get_variant`] has refused.
#[inline(always)]
pub fn never<T>() -> T {
    unreachable!("an earlier check rules this out")
}
