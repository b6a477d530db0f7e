//! The body of `describe`, which gives a type's schema.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{GenericParam, Member};

use super::field::{default_value, field_shape, write_field, written};
use super::{at, option, type_codec};
use crate::attributes::Given;
use crate::bounds::Bounds;
use crate::model::{Body, Field, Model, Variant};

pub(super) fn describe(model: &Model, bounds: &Bounds) -> TokenStream {
    let (name, aliases) = (model.name(), texts(&model.attributes.aliases));
    let id = option(model.attributes.id.as_ref().map(|id| id.value));
    let handling = option((!model.is_generic()).then(|| quote!(__HANDLING)));
    let borrows = model.generics.lifetimes().next().is_some();
    let site = quote_spanned!(model.ident.span()=> ::core::concat!(::core::file!(), ":", ::core::line!()));
    let arguments = model.generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Lifetime(_) => None,
        GenericParam::Const(syn::ConstParam { ident, .. }) => Some(quote!(::std::string::ToString::to_string(&#ident))),
        GenericParam::Type(syn::TypeParam { ident, .. }) if bounds.has_codec(model, ident) => {
            Some(quote!(::std::string::ToString::to_string(&__describer.of::<#ident>())))
        }
        GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(__tuplewire::rust_name::<#ident>())),
    });
    let call = match (type_codec(model), &model.body) {
        (Some((span, codec)), _) => {
            quote_spanned!(at(span)=> derived_with::<Self, #codec>(&__declaration, &__arguments))
        }
        (None, Body::Struct(fields)) if model.attributes.transparent.is_some() => {
            let shape = written(fields).map(field_shape);
            quote!(transparent::<Self>(&__declaration, &__arguments, |__describer| #(#shape)*))
        }
        (None, Body::Struct(fields)) => {
            let fields = describe_fields(fields);
            quote!(derived::<Self>(&__declaration, &__arguments, |__describer| __tuplewire::Body::Struct(#fields)))
        }
        (None, Body::Enum(variants)) => {
            let variants = variants.iter().zip(discriminants(model, variants)).map(|(variant, discriminant)| {
                let (name, aliases, fields) =
                    (variant.name(), texts(&variant.attributes.aliases), describe_fields(&variant.fields));
                let other = variant.attributes.other.is_some();
                quote!(__tuplewire::Variant::new(#name, &[#(#aliases),*], #other, #fields) #discriminant)
            });
            quote!(derived::<Self>(&__declaration, &__arguments, |__describer| __tuplewire::Body::Enum(
                ::std::vec![#(#variants),*]
            )))
        }
    };
    quote! {
        let __declaration = __tuplewire::Declaration {
            name: #name, id: #id, aliases: &[#(#aliases),*], site: #site, borrows: #borrows, handling: #handling,
        };
        let __arguments = [#(#arguments),*];
        __describer.#call
    }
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
        // The sum always fits, though the distance alone may not.
        let value =
            quote!(::core::primitive::#integer::wrapping_add(#stated, #distance as ::core::primitive::#integer));
        calls.push(states_any.then(|| quote!(.with_discriminant(&#value))));
        distance += 1;
    }
    calls
}

fn describe_fields(fields: &[Field]) -> TokenStream {
    let fields = written(fields).map(|field| {
        let (name, ty, shape, aliases) = (&field.name, field.ty, field_shape(field), texts(&field.attributes.aliases));
        let fill = field.attributes.default.as_ref().map(|_| {
            let (value, write) = (default_value(field), write_field(field, &quote!(&__default), ""));
            quote!(.filled_by(|__out| { let __default: #ty = #value; #write }))
        });
        let position = match &field.member {
            Member::Named(_) => None,
            Member::Unnamed(index) => Some(quote!(.declared_at(#index))),
        };
        quote!(__tuplewire::Field::new(#name, #shape) #(.alias(#aliases))* #position #fill)
    });
    quote!(::std::vec![#(#fields),*])
}

fn texts(given: &[Given<String>]) -> Vec<&str> {
    given.iter().map(|given| given.value.as_str()).collect()
}
