//! The constant `EMPTY`, which says that a value takes no bytes.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, Type};

use super::field::{field_codec, written};
use super::type_codec;
use crate::model::{Body, Model};
use crate::spelling::{arguments, bare, is_named, path_of};

/// The standard types that hold exactly one value.
const POINTERS: &[&str] = &["Arc", "Box", "Cell", "Mutex", "Rc", "RefCell", "RwLock"];

/// Only a struct can take no bytes, and only if all its fields can, or a type whose stand-in does.
pub(super) fn empty(model: &Model) -> Option<TokenStream> {
    if let Some(codec) = type_codec(model).filter(|_| model.attributes.converts()) {
        return Some(quote!(const EMPTY: ::core::primitive::bool = <#codec>::EMPTY;));
    }
    let (Body::Struct(fields), None) = (&model.body, &model.attributes.via) else { return None };
    // The `EMPTY` of a field that holds this very type would depend on itself, which is a compile error.
    if fields.iter().any(|field| field.has_own_codec() && always_holds_owner(model, field.ty)) {
        return None;
    }
    let codecs = written(fields).map(field_codec);
    Some(quote!(const EMPTY: ::core::primitive::bool = true #(&& <#codecs>::EMPTY)*;))
}

/// Whether every value of `ty` holds one of the derived type, as a `Box<Self>` does.
fn always_holds_owner(model: &Model, ty: &Type) -> bool {
    if let Type::Tuple(tuple) = bare(ty) {
        return tuple.elems.iter().any(|item| always_holds_owner(model, item));
    }
    let Some(path) = path_of(ty) else { return false };
    match arguments(path)[..] {
        [GenericArgument::Type(content)] if POINTERS.iter().any(|name| is_named(path, name)) => {
            always_holds_owner(model, content)
        }
        _ => path.is_ident("Self") || model.is_named_by(path),
    }
}
