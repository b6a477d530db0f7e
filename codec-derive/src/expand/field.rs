//! The calls for one field.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{chosen_codec, codec_type, own_values};
use crate::lints::at;
use crate::model::{Field, Model, Variant, member_name};
use crate::naming::pinned_shape;
use crate::spelling::Names;

/// The type whose items describe, write and read the field.
pub(super) fn field_codec(field: &Field) -> TokenStream {
    let ty = field.ty;
    field.attributes.via.as_ref().map_or_else(|| quote!(__tuplewire::Own<#ty>), |via| chosen_codec(ty, &via.value))
}

/// Whether the field's type or codec may depend on a parameter, so that only an impl can name it.
pub(super) fn is_dependent(model: &Model, field: &Field) -> bool {
    let names = Names::within(field_codec(field));
    names.has_macro
        || names.has_type_of(model.generics)
        || names.has_const_of(model.generics)
        || (names.has("Self") && model.is_generic())
}

pub(super) fn field_shape(field: &Field) -> TokenStream {
    let codec = field_codec(field);
    let own_values = own_values::of_field(field);
    let shape = pinned_shape(field, &codec)
        .unwrap_or_else(|| quote_spanned!(at(field.ty.span())=> <#codec>::shape(__tw_describer)));
    quote!({ #own_values #shape })
}

pub(super) fn put_field(field: &Field, value: &TokenStream, step: &str) -> TokenStream {
    let ty = field.ty;
    let codec = field_codec(field);
    match field.attributes.via.as_ref().and_then(|via| codec_type(&via.value)) {
        None => quote_spanned!(at(ty.span())=> <#codec>::put(__tw_out, #value, #step)),
        Some(_) => {
            quote_spanned!(at(ty.span())=> <#codec>::put_compared(__tw_out, #value, __tuplewire::comparers!(#ty), #step))
        }
    }
}

pub(super) fn default_value(model: &Model, field: &Field) -> TokenStream {
    let ty = field.ty;
    match field.default_function() {
        Some(path) => quote_spanned!(at(path.span())=> #path()),
        None if is_dependent(model, field) => quote_spanned!(at(ty.span())=> ::core::default::Default::default()),
        None => quote!(<__tuplewire::Defaulted<#ty>>::make()),
    }
}

/// The field's part in the path of an error.
pub(super) fn step(variant: Option<&Variant>, field: &Field) -> String {
    let variant = variant.map(|variant| format!("::{}", variant.name())).unwrap_or_default();
    let name = if field.is_written() { field.name.clone() } else { member_name(&field.member) };
    format!("{variant}.{name}")
}

pub(super) fn written<'f, 'a>(fields: &'f [Field<'a>]) -> impl Iterator<Item = &'f Field<'a>> {
    fields.iter().filter(|field| field.is_written())
}
