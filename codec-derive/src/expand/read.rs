//! The body of `read`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::field::{default_value, field_codec, step};
use super::{inlined_in_release, type_codec};
use crate::borrowing::reads_without_lending;
use crate::lints::{at, own, own_member};
use crate::model::{Body, Field, Model, Variant};

pub(super) fn read(model: &Model) -> TokenStream {
    match (type_codec(model), &model.body) {
        (Some(codec), _) => finished(&or_return(&quote!(<#codec>::read(__tw_input)))),
        (None, Body::Struct(fields)) => finished(&construct(model, None, fields)),
        (None, Body::Enum(variants)) => of_enum(model, variants),
    }
}

/// A debug build gives every temporary its own place on the stack, so those of a variant are in a
/// closure, which returns straight into the result. The variants without fields share one.
fn of_enum(model: &Model, variants: &[Variant]) -> TokenStream {
    let inlined = inlined_in_release();
    let in_closure = |value: TokenStream| {
        let body = finished(&value);
        quote!(__tuplewire::read_variant(__tw_input, #inlined move |__tw_input| { #body }))
    };
    let mut arms = TokenStream::new();
    let mut units = TokenStream::new();
    for (index, variant) in variants.iter().enumerate() {
        let value = construct(model, Some(variant), &variant.fields);
        if variant.fields.is_empty() {
            units.extend(quote!(#index => #value,));
        } else {
            let call = in_closure(value);
            arms.extend(quote!(#index => #call,));
        }
    }
    let rest = match units.is_empty() {
        true => quote!(__tuplewire::never()),
        false => in_closure(quote!(match __tw_index { #units _ => __tuplewire::never() })),
    };
    let count = variants.len();
    quote! {
        let __tw_index = __tuplewire::get_variant(__tw_input, #count)?;
        match __tw_index { #arms _ => #rest }
    }
}

fn finished(value: &TokenStream) -> TokenStream {
    quote! {
        let __tw_value = #value;
        __tuplewire::end_read(__tw_input);
        ::core::result::Result::Ok(__tw_value)
    }
}

/// As `?`, with which a debug build would keep one more copy of the value on the stack.
fn or_return(outcome: &TokenStream) -> TokenStream {
    quote! {
        match #outcome {
            ::core::result::Result::Ok(__tw_field) => __tw_field,
            ::core::result::Result::Err(__tw_error) => return ::core::result::Result::Err(__tw_error),
        }
    }
}

fn construct(model: &Model, variant: Option<&Variant>, fields: &[Field]) -> TokenStream {
    let path = variant.map(|variant| own(variant.ident)).into_iter();
    let members = fields.iter().map(|field| own_member(&field.member));
    let values = fields.iter().map(|field| of_field(model, field, &step(variant, field)));
    quote!(Self #(::#path)* { #(#members: #values),* })
}

pub(super) fn of_field(model: &Model, field: &Field, step: &str) -> TokenStream {
    let ty = field.ty;
    let codec = field_codec(field);
    if !field.is_written() {
        let default = default_value(model, field);
        quote!({
            let mut __tw_default: #ty = #default;
            __tuplewire::get_skipped(__tw_input, <__tuplewire::Probe<#ty>>::skipped_bytes(&mut __tw_default), #step)?;
            __tw_default
        })
    } else if reads_without_lending(model, field) {
        or_return(&quote_spanned!(at(ty.span())=> <#codec>::get_static(__tw_input, #step)))
    } else {
        or_return(&quote_spanned!(at(ty.span())=> <#codec>::get(__tw_input, #step)))
    }
}
