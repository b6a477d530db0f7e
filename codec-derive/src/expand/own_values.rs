//! Lets the check make values of a converted field or type without its adapter.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::field::field_codec;
use crate::lints::{own, own_member};
use crate::model::{Body, Field, Model, Variant};

/// A field's values come from the codec of its type, if that has one.
pub(super) fn of_field(field: &Field) -> Option<TokenStream> {
    let (ty, probe) = (field.ty, probe(field));
    let describe = quote!(#probe.own_codec_shape(__tw_describer));
    let read = quote!(#probe.get(__tw_input)?.ok());
    let write = quote!(#probe.put(__tw_value, __tw_out)?.ok());
    field.converts().then(|| statement(&quote!(#ty), &field_codec(field), [describe, read, write]))
}

/// A type's values come from the codecs of its fields, as far as those have one.
pub(super) fn of_type(model: &Model, codec: &TokenStream) -> Option<TokenStream> {
    let (body, read, arms) = match &model.body {
        _ if model.is_union || model.packing.is_some() => return None,
        Body::Enum(variants) if variants.is_empty() => return None,
        Body::Struct(fields) => {
            let described = describe(fields);
            (quote!(Struct(#described)), construct(None, fields), arm(None, fields))
        }
        Body::Enum(variants) => {
            let names = variants.iter().map(Variant::name);
            let described = variants.iter().map(|it| describe(&it.fields));
            let values = variants.iter().map(|variant| construct(Some(variant), &variant.fields));
            let indexes = 0..variants.len();
            let count = variants.len();
            (
                quote!(Enum(__tuplewire::list([#(__tuplewire::Variant::new(#names, &[], false, #described)),*]))),
                quote!(match __tuplewire::get_variant(__tw_input, #count).ok()? {
                    #(#indexes => #values,)*
                    _ => __tuplewire::never(),
                }),
                variants.iter().enumerate().map(|numbered| arm(Some(numbered), &numbered.1.fields)).collect(),
            )
        }
    };
    let describe = quote!(__tuplewire::own_shape::<Self>(__tw_describer, |__tw_describer| __tuplewire::Body::#body));
    let read = quote!(::core::option::Option::Some(#read));
    let write = quote!({
        match __tw_value { #arms }
        ::core::option::Option::Some(())
    });
    Some(statement(&quote!(Self), codec, [describe, read, write]))
}

fn statement(ty: &TokenStream, codec: &TokenStream, [describe, read, write]: [TokenStream; 3]) -> TokenStream {
    quote! {
        __tw_describer.own_values::<#ty>(
            |__tw_describer| #describe,
            |__tw_input, __tw_out| <#codec>::round_trip(__tw_input, __tw_out, (|__tw_input| #read, |__tw_value, __tw_out| #write)),
        );
    }
}

fn probe(field: &Field) -> TokenStream {
    let ty = field.ty;
    quote!(<__tuplewire::Probe<#ty>>::NEW)
}

fn describe(fields: &[Field]) -> TokenStream {
    let names = fields.iter().map(|field| &field.name);
    let probes = fields.iter().map(probe);
    quote!(__tuplewire::list([
        #(__tuplewire::Field::new(#names, #probes.own_codec_shape(__tw_describer).unwrap_or(__tuplewire::Shape::Unknown))),*
    ]))
}

fn construct(variant: Option<&Variant>, fields: &[Field]) -> TokenStream {
    let path = variant.map(|variant| own(variant.ident)).into_iter();
    let members = fields.iter().map(|field| own_member(&field.member));
    let probes = fields.iter().map(probe);
    quote!(Self #(::#path)* { #(#members: #probes.get(__tw_input)?.ok()?),* })
}

fn arm(variant: Option<(usize, &Variant)>, fields: &[Field]) -> TokenStream {
    let path = variant.map(|(_, variant)| own(variant.ident)).into_iter();
    let index = variant.map(|(index, _)| index).into_iter();
    let members = fields.iter().map(|field| own_member(&field.member));
    let probes = fields.iter().map(probe);
    let bindings: Vec<_> = (0..fields.len()).map(|position| format_ident!("__tw_field{position}")).collect();
    quote! {
        Self #(::#path)* { #(#members: #bindings),* } => {
            #(__tw_out.put(&#index).ok()?;)*
            #(#probes.put(#bindings, __tw_out)?.ok()?;)*
        }
    }
}
