//! `read_into`, which reads each field into its old value.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Lifetime;
use syn::spanned::Spanned;

use super::field::{field_codec, step};
use super::inlining::inlining;
use super::read::of_field;
use crate::borrowing::reads_without_lending;
use crate::lints::{at, own, own_member};
use crate::model::{Body, Field, Model, Variant};

/// `None` if replacing the whole value, as the trait does, is as good.
pub(super) fn read_into(model: &Model, input: &Lifetime) -> Option<TokenStream> {
    if model.attributes.via.is_some() || model.packing.is_some() {
        return None;
    }
    let arms: Vec<_> = match &model.body {
        Body::Struct(fields) => Vec::from_iter(arm(model, None, fields, &quote!(begin_in_place::<Self>(__tw_input)))),
        // Only an index of one byte is matched.
        Body::Enum(variants) => (0u8..0x80)
            .zip(variants)
            .filter_map(|(index, variant)| {
                let begin = quote!(begin_variant_in_place::<Self>(__tw_input, #index));
                arm(model, Some(variant), &variant.fields, &begin)
            })
            .collect(),
    };
    let inlining = inlining(model);
    (!arms.is_empty()).then(|| {
        quote! {
            #inlining
            fn read_into(&mut self, __tw_input: &mut __tuplewire::Source<#input, '_>) -> __tuplewire::Result<()> {
                match self {
                    _ if <__tuplewire::Probe<Self>>::HAS_DESTRUCTOR => __tuplewire::replace(self, __tw_input),
                    #(#arms)*
                    _ => __tuplewire::replace(self, __tw_input),
                }
            }
        }
    })
}

fn arm(model: &Model, variant: Option<&Variant>, fields: &[Field], begin: &TokenStream) -> Option<TokenStream> {
    let is_reused =
        |field: &Field| field.is_written() && field.attributes.via.is_none() && !reads_without_lending(model, field);
    if !fields.iter().any(is_reused) {
        return None;
    }
    let path = variant.map(|variant| own(variant.ident)).into_iter();
    let members = fields.iter().map(|field| own_member(&field.member));
    let bindings: Vec<_> = (0..fields.len()).map(|position| format_ident!("__tw_field{position}")).collect();
    let statements = fields.iter().zip(&bindings).map(|(field, binding)| {
        let codec = field_codec(field);
        let step = step(variant, field);
        if is_reused(field) {
            let call = quote_spanned!(at(field.ty.span())=> <#codec>::get_into(#binding, __tw_input, #step));
            return quote!(#call?;);
        }
        let value = of_field(model, field, &step);
        quote!(*#binding = #value;)
    });
    Some(quote! {
        Self #(::#path)* { #(#members: #bindings),* } if __tuplewire::#begin => {
            #(#statements)*
            __tuplewire::end_read(__tw_input);
            ::core::result::Result::Ok(())
        }
    })
}
