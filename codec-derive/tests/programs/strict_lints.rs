//! Any `allow` in the macros' output would be an error under these.

#![no_std]
#![no_implicit_prelude]
#![deny(warnings)]
#![forbid(
    absolute_paths_not_starting_with_crate,
    ambiguous_negative_literals,
    closure_returning_async_block,
    elided_lifetimes_in_paths,
    explicit_outlives_requirements,
    future_incompatible,
    let_underscore_drop,
    macro_use_extern_crate,
    meta_variable_misuse,
    missing_copy_implementations,
    missing_debug_implementations,
    missing_docs,
    non_local_definitions,
    non_camel_case_types,
    non_snake_case,
    redundant_imports,
    redundant_lifetimes,
    rust_2018_idioms,
    rust_2021_compatibility,
    rust_2024_compatibility,
    single_use_lifetimes,
    trivial_casts,
    trivial_numeric_casts,
    unit_bindings,
    unnameable_types,
    unreachable_pub,
    unsafe_code,
    unused,
    unused_import_braces,
    unused_imports,
    unused_lifetimes,
    unused_qualifications,
    unused_results
)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
#![allow(
    clippy::absolute_paths,
    clippy::allow_attributes,
    clippy::arbitrary_source_item_ordering,
    clippy::blanket_clippy_restriction_lints,
    clippy::implicit_return,
    clippy::missing_docs_in_private_items,
    clippy::missing_trait_methods,
    clippy::use_self,
    reason = "these are about the code in this file"
)]

extern crate alloc;

use ::core::marker::{Copy, PhantomData};
use ::core::option::Option;
use ::tuplewire::{Codec, CodecFor, Reader, Result, Writer};
use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;

/// Uses every type below.
#[derive(Codec, ::core::fmt::Debug)]
pub struct All<'text> {
    borrowing: Borrowing<'text>,
    #[codec(default)]
    empty: Option<(Never, Impossible)>,
    generic: Generic<u8, 2>,
    label: Label<'static>,
    nested: Nested<'static>,
    packed: Packed<u32>,
    #[codec(with = PointCodec)]
    point: Point,
    shapes: (Unit, Single, Plain, Transparent, Aging, Allowing),
    #[codec(skip, default = ::core::default::Default::default)]
    _cache: Box<u8>,
    #[codec(skip)]
    _count: u8,
}

#[derive(Codec, ::core::fmt::Debug)]
struct Unit;

#[derive(Codec, ::core::fmt::Debug)]
enum Never {}

#[derive(Codec, ::core::fmt::Debug)]
struct Impossible(Never, u8);

#[derive(Codec, ::core::fmt::Debug)]
enum Single {
    Only(u8),
}

#[derive(Codec, ::core::fmt::Debug)]
enum Plain {
    First,
    #[codec(other)]
    Second,
}

#[derive(Codec, ::core::fmt::Debug)]
#[codec(transparent)]
struct Transparent(#[codec(fixed)] u32);

#[derive(Codec, ::core::fmt::Debug)]
struct Borrowing<'text> {
    _text: &'text str,
}

#[derive(Codec, ::core::fmt::Debug)]
struct Label<'text>(Cow<'text, str>);

#[derive(Codec, ::core::fmt::Debug)]
struct Nested<'text>(Label<'text>);

#[derive(Codec, ::core::fmt::Debug)]
enum Generic<T: Copy, const N: usize> {
    Array([T; N], T),
    Impossible(Never, u8),
    List { items: Vec<Self>, marker: PhantomData<T> },
    Unit,
}

#[derive(Codec, ::core::fmt::Debug)]
#[repr(C, packed)]
struct Packed<T: Copy>(u8, u64, T);

#[derive(Codec, ::core::fmt::Debug)]
#[deprecated]
struct Old {
    next: Option<Box<Old>>,
    number: u8,
}

#[derive(Codec, ::core::fmt::Debug)]
enum Aging {
    New {
        #[deprecated]
        number: u8,
    },
    #[deprecated]
    Old(u8),
    #[deprecated]
    Older,
}

#[derive(Codec, ::core::fmt::Debug)]
struct Allowing {
    #[expect(deprecated, reason = "the derive must honour this")]
    old: Old,
}

#[derive(::core::fmt::Debug)]
struct Point {
    across: u8,
    _cache: u8,
}

struct PointCodec;

#[::tuplewire::codec(carries(across), omits(_cache))]
impl CodecFor<Point> for PointCodec {
    fn encode(value: &Point, out: &mut Writer<'_>) -> Result<()> {
        out.put(&value.across)
    }

    fn decode(input: &mut Reader<'_>) -> Result<Point> {
        input.get().map(|across| Point { across, _cache: 0 })
    }
}
