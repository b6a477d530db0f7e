//! Generates the impls. Each field is one call, which keeps both the output and its compile time small.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{GenericParam, Ident};

use crate::attributes::{Given, Via};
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
                    if let ::core::option::Option::Some(__done) = __tuplewire::begin_write(__out, self) {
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
                    if let ::core::option::Option::Some(__done) = __tuplewire::begin_read(__input) {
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

fn describe(model: &Model, bounds: &Bounds) -> TokenStream {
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
            let variants = variants.iter().map(|variant| {
                let (name, aliases, fields) =
                    (variant.name(), texts(&variant.attributes.aliases), describe_fields(&variant.fields));
                let other = variant.attributes.other.is_some();
                quote!(__tuplewire::Variant::new(#name, &[#(#aliases),*], #other, #fields))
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

fn describe_fields(fields: &[Field]) -> TokenStream {
    let fields = written(fields).map(|field| {
        let (name, ty, shape, aliases) = (&field.name, field.ty, field_shape(field), texts(&field.attributes.aliases));
        let fill = field.attributes.default.as_ref().map(|_| {
            let (value, write) = (default_value(field), write_field(field, &quote!(&__default), ""));
            quote!(.filled_by(|__out| { let __default: #ty = #value; #write }))
        });
        quote!(__tuplewire::Field::new(#name, #shape) #(.alias(#aliases))* #fill)
    });
    quote!(::std::vec![#(#fields),*])
}

/// How a field is written, which decides the calls for it.
enum Way {
    Own,
    Fixed,
    With(TokenStream),
}

fn way(field: &Field) -> Way {
    field.attributes.via.as_ref().map_or(Way::Own, |via| codec_type(&via.value).map_or(Way::Fixed, Way::With))
}

fn field_shape(field: &Field) -> TokenStream {
    let ty = field.ty;
    match way(field) {
        Way::Own => quote!(__describer.of::<#ty>()),
        Way::Fixed => quote!(<#ty as __tuplewire::FixedWidth>::describe()),
        Way::With(codec) => quote_spanned!(at(ty.span())=> __describer.field_with::<#ty, #codec>()),
    }
}

fn write_field(field: &Field, value: &TokenStream, step: &str) -> TokenStream {
    let ty = field.ty;
    match way(field) {
        Way::Own => quote!(__tuplewire::put::<#ty>(__out, #value, #step)),
        Way::Fixed => quote!(__tuplewire::within(<#ty as __tuplewire::FixedWidth>::write(#value, __out), #step)),
        Way::With(codec) => {
            quote_spanned!(at(ty.span())=> __tuplewire::within(__tuplewire::write_with::<#ty, #codec>(#value, __out), #step))
        }
    }
}

fn read_field(field: &Field, step: &str) -> TokenStream {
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

fn default_value(field: &Field) -> TokenStream {
    match field.attributes.default.as_ref().and_then(|default| default.value.as_ref()) {
        Some(path) => quote!(#path()),
        None => quote_spanned!(at(field.ty.span())=> ::core::default::Default::default()),
    }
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
        (Some((span, codec)), _) => quote_spanned!(at(span)=> __tuplewire::write_with::<Self, #codec>(self, __out)?;),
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

fn written<'f, 'a>(fields: &'f [Field<'a>]) -> impl Iterator<Item = &'f Field<'a>> {
    fields.iter().filter(|field| field.is_written())
}

fn step(variant: Option<&Variant>, field: &Field) -> String {
    format!("{}.{}", variant.map(|variant| format!("::{}", variant.name())).unwrap_or_default(), field.name)
}

fn texts(given: &[Given<String>]) -> Vec<&str> {
    given.iter().map(|given| given.value.as_str()).collect()
}

/// Errors point at `span`, and names still resolve as the macro's own, even inside a user's macro.
pub fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}
