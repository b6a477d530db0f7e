//! Generates the impls. Each field is one call, which keeps both the output and its compile time small.

mod describe;
mod field;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;

use self::describe::describe;
use self::field::{Way, read_field, way, write_field, written};
use crate::attributes::Via;
use crate::bounds::Bounds;
use crate::model::{Body, Field, Model, Variant};

pub fn codec(model: &Model) -> TokenStream {
    let runtime = crate::runtime(model.attributes.krate.as_ref().map(|path| &path.value));
    let bounds = Bounds::of(model);
    let Bounds { coded, shared, decoding } = &bounds;
    let ident = model.ident;
    let (parameters, arguments, _) = model.generics.split_for_impl();
    let lifetimes: Vec<_> = model.generics.lifetimes().map(|parameter| &parameter.lifetime).collect();
    let mut with_input = model.generics.clone();
    with_input.params.insert(0, syn::parse_quote!('__de: #(#lifetimes)+*));
    let (parameters_with_input, ..) = with_input.split_for_impl();
    let (describe, empty, write, read) = (describe(model, &bounds), empty(model), write(model), read(model));
    let linked = linked(model);
    let (begin_write, begin_read) = match model.generics.params.is_empty() {
        true => (quote!(begin_write), quote!(begin_read)),
        false => (quote!(begin_write_generic), quote!(begin_read_generic)),
    };
    quote! {
        const _: () = {
            use #runtime as __tuplewire;

            #linked

            #[automatically_derived]
            impl #parameters __tuplewire::Codec for #ident #arguments
            where #(#coded: __tuplewire::Codec,)* #(#shared,)*
            {
                #empty

                fn describe(__describer: &mut __tuplewire::Describer<'_>) -> __tuplewire::Shape {
                    #describe
                }

                #[inline]
                fn write(&self, __out: &mut __tuplewire::Writer<'_>) -> __tuplewire::Result<()> {
                    if let ::core::option::Option::Some(__done) = __tuplewire::#begin_write(__out, self) {
                        return __done;
                    }
                    #write
                }
            }

            #[automatically_derived]
            impl #parameters_with_input __tuplewire::Decode<'__de> for #ident #arguments
            where #(#coded: __tuplewire::Decode<'__de>,)* #(#shared,)* #(#decoding,)*
            {
                #[inline]
                fn read(__input: &mut __tuplewire::Source<'__de, '_>) -> __tuplewire::Result<Self> {
                    if let ::core::option::Option::Some(__done) = __tuplewire::#begin_read(__input) {
                        return __done;
                    }
                    #read
                }
            }
        };
    }
}

/// The `CodecFor` that an attribute selects. `fixed` is not one.
pub fn codec_type(via: &Via) -> Option<TokenStream> {
    match via {
        Via::With(codec) => Some(codec.to_token_stream()),
        Via::Serde { self_describing: false } => Some(quote!(__tuplewire::Serde)),
        Via::Serde { self_describing: true } => Some(quote!(__tuplewire::SelfDescribing)),
        Via::Fixed => None,
    }
}

fn type_codec(model: &Model) -> Option<(Span, TokenStream)> {
    model.attributes.via.as_ref().and_then(|via| Some((via.span, codec_type(&via.value)?)))
}

/// For a type that is not generic: how to handle it without naming it, and its entry for `linked()`.
fn linked(model: &Model) -> Option<TokenStream> {
    let (ident, name, transparent) = (model.ident, model.name(), model.attributes.transparent.is_some());
    let statics = model.generics.lifetimes().map(|_| quote!('static));
    let ty = quote!(#ident<#(#statics),*>);
    let handling = match model.generics.lifetimes().next() {
        Some(_) => quote!(__tuplewire::Handling::recode::<#ty>()),
        None => quote! {{
            #[allow(unused_imports)]
            use __tuplewire::Unsendable as _;
            __tuplewire::Probe::<#ty>::HANDLING
        }},
    };
    (!model.is_generic()).then(|| {
        quote! {
            const __HANDLING: __tuplewire::Handling = #handling;
            __tuplewire::inventory::submit! {
                __tuplewire::LinkedType::new::<#ty>(::core::module_path!(), #name, __HANDLING, #transparent)
            }
        }
    })
}

/// Only a struct can take no bytes, and only if all its fields can.
fn empty(model: &Model) -> Option<TokenStream> {
    let (Body::Struct(fields), None) = (&model.body, &model.attributes.via) else { return None };
    let each = written(fields).map(|field| {
        let ty = field.ty;
        match way(field) {
            Way::Own => quote!(<#ty as __tuplewire::Codec>::EMPTY),
            Way::Fixed => quote!(<#ty as __tuplewire::FixedWidth>::EMPTY),
            Way::With(_) => quote!(false),
        }
    });
    Some(quote!(const EMPTY: bool = true #(&& #each)*;))
}

fn write(model: &Model) -> TokenStream {
    let statements = match (type_codec(model), &model.body) {
        (Some((span, codec)), _) => {
            quote_spanned!(at(span)=> __tuplewire::write_compared::<Self, #codec>(self, __out, __tuplewire::comparers!(Self))?;)
        }
        (None, Body::Struct(fields)) => {
            let each = written(fields).map(|field| {
                let member = &field.member;
                write_field(field, &quote!(&self.#member), &step(None, field))
            });
            quote!(#(#each?;)*)
        }
        (None, Body::Enum(variants)) if variants.is_empty() => return quote!(match *self {}),
        (None, Body::Enum(variants)) => {
            let arms = (0u32..).zip(variants).map(|(index, variant)| {
                let ident = variant.ident;
                let members = written(&variant.fields).map(|field| &field.member);
                let bindings: Vec<Ident> = (0..written(&variant.fields).count()).map(|at| format_ident!("__field{at}")).collect();
                let each = written(&variant.fields).zip(&bindings).map(|(field, binding)| write_field(field, &quote!(#binding), &step(Some(variant), field)));
                quote!(Self::#ident { #(#members: #bindings,)* .. } => { __tuplewire::put_variant(__out, #index)?; #(#each?;)* })
            });
            quote!(match self { #(#arms)* })
        }
    };
    quote!(#statements __tuplewire::end_write(__out))
}

fn read(model: &Model) -> TokenStream {
    let construct = |variant: Option<&Variant>, fields: &[Field]| {
        let path = variant.map(|variant| variant.ident).into_iter();
        let members = fields.iter().map(|field| &field.member);
        let values = fields.iter().map(|field| read_field(field, &step(variant, field)));
        quote!(Self #(::#path)* { #(#members: #values),* })
    };
    let value = match (type_codec(model), &model.body) {
        (Some((span, codec)), _) => quote_spanned!(at(span)=> __tuplewire::read_with::<Self, #codec>(__input)?),
        (None, Body::Struct(fields)) => construct(None, fields),
        (None, Body::Enum(variants)) => {
            let (count, indexes) = (variants.len(), 0..variants.len());
            let values = variants.iter().map(|variant| construct(Some(variant), &variant.fields));
            quote!(match __tuplewire::get_variant(__input, #count)? { #(#indexes => #values,)* _ => __tuplewire::never() })
        }
    };
    quote! {
        let __value = #value;
        __tuplewire::end_read(__input);
        ::core::result::Result::Ok(__value)
    }
}

fn step(variant: Option<&Variant>, field: &Field) -> String {
    format!("{}.{}", variant.map(|variant| format!("::{}", variant.name())).unwrap_or_default(), field.name)
}

/// Errors point at `span`, and names still resolve as the macro's own, even inside a user's macro.
pub fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}
