//! The body of `write`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::demands::of_packing;
use super::field::{is_dependent, put_field, step};
use super::{inlined_in_release, type_codec};
use crate::lints::{at, own, own_member};
use crate::model::{Body, Field, Model, Variant};

pub(super) fn write(model: &Model) -> TokenStream {
    match (type_codec(model), &model.body) {
        (Some(codec), _) => quote! {
            <#codec>::write(__tw_out, self, __tuplewire::comparers!(Self))?;
            __tuplewire::end_write(__tw_out)
        },
        (None, Body::Struct(fields)) => {
            let each = fields.iter().map(|field| of_struct(model, field));
            quote!(#(#each?;)* __tuplewire::end_write(__tw_out))
        }
        (None, Body::Enum(variants)) => {
            let arms = (0u32..).zip(variants).map(|(index, variant)| arm(index, variant));
            quote!(match *self { #(#arms,)* })
        }
    }
}

fn of_struct(model: &Model, field: &Field) -> TokenStream {
    let member = own_member(&field.member);
    let Some((holds, message)) = of_packing(model, field).filter(|_| field.is_written()) else {
        return of_field(None, field, &quote!(&self.#member));
    };
    let demand = is_dependent(model, field)
        .then(|| quote_spanned!(at(field.ty.span())=> const { ::core::assert!(#holds, "{}", #message) };));
    let put = of_field(None, field, &quote!(__tw_field));
    quote!(({
        #demand
        __tuplewire::with_field!(self, #member, |__tw_field: &_| #put).unwrap_or_else(__tuplewire::never)
    }))
}

fn of_field(variant: Option<&Variant>, field: &Field, value: &TokenStream) -> TokenStream {
    let step = step(variant, field);
    if field.is_written() {
        return put_field(field, value, &step);
    }
    let ty = field.ty;
    let bytes = if field.default_function().is_some() { quote!(FUNCTION_BYTES) } else { quote!(DEFAULT_BYTES) };
    quote!(__tuplewire::put_skipped(__tw_out, <__tuplewire::Probe<#ty>>::#bytes, #step))
}

/// A debug build gives every binding and temporary its own place on the stack, so those of a
/// variant are in a closure.
fn arm(index: u32, variant: &Variant) -> TokenStream {
    let ident = own(variant.ident);
    if variant.fields.is_empty() {
        return quote!(Self::#ident { .. } => __tuplewire::write_unit(__tw_out, #index));
    }
    let mut bindings = TokenStream::new();
    let mut statements = TokenStream::new();
    for (position, field) in variant.fields.iter().enumerate() {
        let member = own_member(&field.member);
        let binding = format_ident!("__tw_field{position}");
        if field.is_written() {
            bindings.extend(quote!(#member: #binding,));
        }
        let call = of_field(Some(variant), field, &quote!(#binding));
        statements.extend(quote!(#call?;));
    }
    let inlined = inlined_in_release();
    quote! {
        Self::#ident { .. } => __tuplewire::write_variant(__tw_out, #index, self, #inlined |__tw_out, __tw_value| {
            match __tw_value {
                Self::#ident { #bindings .. } => {
                    #statements
                    __tuplewire::end_write(__tw_out)
                }
                _ => __tuplewire::never(),
            }
        })
    }
}
