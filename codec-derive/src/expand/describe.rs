//! The body of `describe`, which gives a type's schema.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericParam, Member};

use super::field::{default_value, field_codec, field_shape, put_field, step, written};
use super::{option, own_values, site, type_codec};
use crate::attributes::Given;
use crate::bounds::Bounds;
use crate::lints::at;
use crate::model::{Body, Field, Model, Variant, member_name};
use crate::naming;

/// How many variants one closure describes.
const VARIANTS_IN_A_RUN: usize = 16;

pub(super) fn describe(model: &Model, bounds: &Bounds) -> TokenStream {
    let name = naming::type_name(model);
    let aliases = texts(&model.attributes.aliases);
    let id = option(model.attributes.id.as_ref().map(|id| id.value));
    let ops = option((!model.is_generic()).then(|| quote!(__ERASED_OPS)));
    let borrows = model.generics.lifetimes().next().is_some();
    let site = site(model.ident.span());
    let arguments = model.generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Lifetime(_) => None,
        GenericParam::Const(syn::ConstParam { ident, .. }) => Some(quote!(__tuplewire::ToString::to_string(&#ident))),
        GenericParam::Type(syn::TypeParam { ident, .. }) if bounds.has_codec(model, ident) => {
            Some(quote!(__tuplewire::ToString::to_string(&__tw_describer.of::<#ident>())))
        }
        GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(__tuplewire::rust_name::<#ident>())),
    });
    let call = match (type_codec(model), &model.body) {
        (Some(codec), _) if model.attributes.converts() => {
            let own_values = own_values::of_type(model, &codec);
            quote!(__tw_describer.transparent::<Self>(&__tw_declaration, &__tw_arguments, "0", &[], |__tw_describer| {
                #own_values
                <#codec>::shape(__tw_describer)
            }))
        }
        (Some(codec), _) => quote!(<#codec>::declare(__tw_describer, &__tw_declaration, &__tw_arguments)),
        (None, Body::Struct(fields)) if model.attributes.transparent.is_some() => {
            let shape = written(fields).map(field_shape);
            let name = written(fields).map(|field| member_name(&field.member));
            let skipped = fields.iter().filter(|field| !field.is_written()).map(|field| member_name(&field.member));
            quote!(__tw_describer.transparent::<Self>(
                &__tw_declaration, &__tw_arguments, #(#name)*, &[#(#skipped),*], |__tw_describer| #(#shape)*
            ))
        }
        (None, Body::Struct(fields)) => {
            let fields = describe_fields(model, None, fields);
            quote!(__tw_describer.derived::<Self>(&__tw_declaration, &__tw_arguments, |__tw_describer| __tuplewire::Body::Struct(#fields)))
        }
        (None, Body::Enum(variants)) => {
            let variants = describe_variants(model, variants);
            quote!(__tw_describer.derived::<Self>(&__tw_declaration, &__tw_arguments, |__tw_describer| __tuplewire::Body::Enum(#variants)))
        }
    };
    quote! {
        let __tw_declaration = __tuplewire::Declaration {
            name: #name.full(), id: #id, aliases: &[#(#aliases),*], site: #site, borrows: #borrows, ops: #ops,
        };
        let __tw_arguments = [#(#arguments),*];
        #call
    }
}

fn describe_variants(model: &Model, variants: &[Variant]) -> TokenStream {
    let each = variants.iter().zip(discriminants(model, variants)).map(|(variant, discriminant)| {
        let name = variant.name();
        let aliases = texts(&variant.attributes.aliases);
        let other = variant.attributes.other.is_some();
        let fields = describe_fields(model, Some(variant), &variant.fields);
        quote!(__tuplewire::Variant::new(#name, &[#(#aliases),*], #other, #fields) #discriminant)
    });
    let each: Vec<_> = each.collect();
    let runs = each.chunks(VARIANTS_IN_A_RUN).map(|run| quote!(|__tw_describer| __tuplewire::list([#(#run),*])));
    quote!(__tuplewire::variants(__tw_describer, &[#(#runs),*]))
}

/// For each variant, the call that records its discriminant, if the enum states any.
fn discriminants(model: &Model, variants: &[Variant]) -> Vec<Option<TokenStream>> {
    let states_any = variants.iter().any(|variant| variant.discriminant.is_some());
    let integer = model.integer.as_ref().map_or_else(|| quote!(isize), |integer| quote!(#integer));
    let mut stated = quote!(0);
    let mut distance = 0u128;
    let mut calls = Vec::new();
    for variant in variants {
        if let Some(expression) = variant.discriminant {
            stated = quote!(#expression);
            distance = 0;
        }
        // The discriminant always fits its integer type, but the distance alone may not, so the addition wraps.
        let value =
            quote!(::core::primitive::#integer::wrapping_add(#stated, #distance as ::core::primitive::#integer));
        calls.push(states_any.then(|| quote!(.with_discriminant(&#value))));
        distance += 1;
    }
    calls
}

fn describe_fields(model: &Model, variant: Option<&Variant>, fields: &[Field]) -> TokenStream {
    let fields = written(fields).map(|field| {
        let Field { name, ty, .. } = field;
        let codec = field_codec(field);
        let step = step(variant, field);
        let shape = if field.converts() || field.attributes.name.is_some() {
            let body = field_shape(field);
            quote!(|__tw_describer| #body)
        } else {
            quote_spanned!(at(ty.span())=> <#codec>::shape)
        };
        let aliases = texts(&field.attributes.aliases);
        let fill = option(field.attributes.default.as_ref().map(|_| {
            let value = default_value(model, field);
            let write = put_field(field, &quote!(&__tw_default), "");
            quote!(|__tw_out| { let __tw_default: #ty = #value; #write })
        }));
        let function = field.default_function().and_then(|function| function.path.segments.last());
        let function = option(function.map(|last| last.ident.unraw().to_string()));
        let position = option(match &field.member {
            Member::Named(_) => None,
            Member::Unnamed(index) => Some(index),
        });
        quote!(__tuplewire::FieldDeclaration {
            name: #name, step: #step, shape: #shape, aliases: &[#(#aliases),*], position: #position, fill: #fill, function: #function,
        })
    });
    quote!(__tuplewire::fields(__tw_describer, &[#(#fields),*]))
}

fn texts(given: &[Given<String>]) -> Vec<&str> {
    given.iter().map(|given| given.value.as_str()).collect()
}
