//! Which types' codecs are always inlined.
//!
//! A value that comes back from a call goes through memory, and the processor stalls when it is then moved in wider
//! pieces than it was stored in. For a few numbers that costs more than decoding them. The optimiser would not inline
//! even those, since it counts their error paths.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, Type};

use crate::model::Model;
use crate::spelling::{arguments, bare, is_named, path_of};

/// The most numbers and strings in a type that is always inlined.
const MAX_LEAVES: usize = 8;

const LEAVES: &[&str] =
    &["bool", "f32", "f64", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "String", "str"];

/// The attributes of `write`, `read` and `read_into`.
pub(super) fn inlining(model: &Model) -> TokenStream {
    let leaves = model.sent_fields().map(|field| leaves(field.ty).filter(|_| field.has_own_codec()));
    match leaves.sum() {
        Some(..=MAX_LEAVES) if model.attributes.via.is_none() => {
            quote!(#[cfg_attr(debug_assertions, inline)] #[cfg_attr(not(debug_assertions), inline(always))])
        }
        _ => quote!(#[inline]),
    }
}

/// `None` if the type holds anything else, whose code may be of any size.
fn leaves(ty: &Type) -> Option<usize> {
    match bare(ty) {
        Type::Reference(reference) => leaves(&reference.elem),
        Type::Tuple(tuple) => tuple.elems.iter().map(leaves).sum(),
        _ => {
            let path = path_of(ty)?;
            match arguments(path)[..] {
                [] => LEAVES.iter().any(|name| is_named(path, name)).then_some(1),
                [GenericArgument::Type(content)] if is_named(path, "Option") => leaves(content),
                _ => None,
            }
        }
    }
}
