//! The calls for one field.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{at, codec_type};
use crate::model::Field;

/// How a field is written, which decides the calls for it.
pub(super) enum Way {
    Own,
    Fixed,
    With(TokenStream),
}

pub(super) fn way(field: &Field) -> Way {
    field.attributes.via.as_ref().map_or(Way::Own, |via| codec_type(&via.value).map_or(Way::Fixed, Way::With))
}

pub(super) fn field_shape(field: &Field) -> TokenStream {
    let ty = field.ty;
    match way(field) {
        Way::Own => quote!(__describer.of::<#ty>()),
        Way::Fixed => quote!(<#ty as __tuplewire::FixedWidth>::describe()),
        Way::With(codec) => quote_spanned!(at(ty.span())=> __describer.field_with::<#ty, #codec>()),
    }
}

pub(super) fn write_field(field: &Field, value: &TokenStream, step: &str) -> TokenStream {
    let ty = field.ty;
    match way(field) {
        Way::Own => quote!(__tuplewire::put::<#ty>(__out, #value, #step)),
        Way::Fixed => quote!(__tuplewire::within(<#ty as __tuplewire::FixedWidth>::write(#value, __out), #step)),
        Way::With(codec) => {
            quote_spanned!(at(ty.span())=> __tuplewire::within(__tuplewire::write_compared::<#ty, #codec>(#value, __out, __tuplewire::comparers!(#ty)), #step))
        }
    }
}

pub(super) fn read_field(field: &Field, step: &str) -> TokenStream {
    let ty = field.ty;
    match way(field) {
        _ if !field.is_written() => default_value(field),
        Way::Own => quote!(__tuplewire::get::<#ty>(__input, #step)?),
        Way::Fixed => quote!(__tuplewire::within(<#ty as __tuplewire::FixedWidth>::read(__input), #step)?),
        Way::With(codec) => {
            quote_spanned!(at(ty.span())=> __tuplewire::within(__tuplewire::read_with::<#ty, #codec>(__input), #step)?)
        }
    }
}

pub(super) fn default_value(field: &Field) -> TokenStream {
    match field.attributes.default.as_ref().and_then(|default| default.value.as_ref()) {
        Some(path) => quote!(#path()),
        None => quote_spanned!(at(field.ty.span())=> ::core::default::Default::default()),
    }
}

pub(super) fn written<'f, 'a>(fields: &'f [Field<'a>]) -> impl Iterator<Item = &'f Field<'a>> {
    fields.iter().filter(|field| field.is_written())
}
