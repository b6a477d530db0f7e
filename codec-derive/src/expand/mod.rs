//! Generates the impls. Each field is one call, which keeps both the output and its compile time small.

mod demands;
mod describe;
mod empty;
mod field;
mod flat;
mod inlining;
mod own_values;
mod read;
mod read_into;
mod refused;
mod write;

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::Lifetime;

use self::describe::describe;
use self::empty::empty;
use self::inlining::inlining;
use self::read::read;
use self::read_into::read_into;
pub use self::refused::refused;
use self::write::write;
use crate::attributes::Via;
use crate::borrowing::{borrowed_lifetimes, holds_reference};
use crate::bounds::Bounds;
use crate::lints::{allowances, own, own_deprecation};
use crate::model::Model;
use crate::naming;
use crate::spelling::Names;

pub fn codec(model: &Model) -> TokenStream {
    let runtime = crate::runtime(model.attributes.krate.as_ref().map(|path| &path.value));
    let allowances = allowances(model.all_written_attributes());
    let deprecation = own_deprecation(model.written_attributes);
    let bounds = Bounds::of(model);
    let items = [demands::constants(model), codec_impl(model, &bounds), decode_impl(model, &bounds)];
    let linked = linked(model).or_else(|| naming::linked_generic(model));
    let holds_reference = holds_reference_impl(model);
    quote! {
        #allowances
        #deprecation
        const _: () = {
            use #runtime as __tuplewire;
            use #runtime::{Lacking as _, Unmet as _, Unsendable as _};

            #linked
            #holds_reference
            #(#items)*
        };
    }
}

fn codec_impl(model: &Model, bounds: &Bounds) -> TokenStream {
    let Bounds { coded, shared, .. } = bounds;
    let ident = own(model.ident);
    let (parameters, arguments, _) = model.generics.split_for_impl();
    let empty = empty(model);
    let inlining = inlining(model);
    let describe = describe(model, bounds);
    let begin = if model.generics.params.is_empty() { quote!(begin_write) } else { quote!(begin_write_generic) };
    let write = write(model);
    let mut write = quote! {
        if let ::core::option::Option::Some(__tw_done) = __tuplewire::#begin(__tw_out, self) {
            return __tw_done;
        }
        #write
    };
    let flat_items = flat::codec_items(model);
    if flat_items.is_some() {
        let inlined = inlined_in_release();
        write = quote!(__tuplewire::write_flat_or(self, __tw_out, #inlined |__tw_out| { #write }));
    }
    quote! {
        #[automatically_derived]
        impl #parameters __tuplewire::Codec for #ident #arguments
        where #(#coded: __tuplewire::Codec,)* #(#shared,)*
        {
            #empty
            #flat_items

            #[cold]
            fn describe(__tw_describer: &mut __tuplewire::Describer<'_>) -> __tuplewire::Shape {
                #describe
            }

            #inlining
            fn write_wire(&self, __tw_out: &mut __tuplewire::Writer<'_>) -> __tuplewire::Result<()> {
                #write
            }
        }
    }
}

fn decode_impl(model: &Model, bounds: &Bounds) -> TokenStream {
    let Bounds { coded, decoded, shared, decoding } = bounds;
    let ident = own(model.ident);
    let input = input_lifetime(model);
    let borrowed = borrowed_lifetimes(model);
    let (_, arguments, _) = model.generics.split_for_impl();
    let mut with_input = model.generics.clone();
    with_input.params.insert(0, syn::parse_quote!(#input: #(#borrowed)+*));
    let (parameters, ..) = with_input.split_for_impl();
    let demands = demands::statements(model, &input);
    let begin = if model.generics.params.is_empty() { quote!(begin_read) } else { quote!(begin_read_generic) };
    let read = read(model);
    let mut read = quote! {
        if let ::core::option::Option::Some(__tw_done) = __tuplewire::#begin(__tw_input) {
            return __tw_done;
        }
        #read
    };
    let flat_items = flat::decode_items(model);
    if flat_items.is_some() {
        let inlined = inlined_in_release();
        read = quote!(__tuplewire::read_flat_or(__tw_input, #inlined |__tw_input| { #read }));
    }
    let read_into = read_into(model, &input);
    let inlining = inlining(model);
    quote! {
        #[automatically_derived]
        impl #parameters __tuplewire::Decode<#input> for #ident #arguments
        where #(#coded: __tuplewire::Codec,)* #(#decoded: __tuplewire::Decode<#input>,)* #(#shared,)* #(#decoding,)*
        {
            #inlining
            fn read(__tw_input: &mut __tuplewire::Source<#input, '_>) -> __tuplewire::Result<Self> {
                #demands
                #read
            }

            #read_into
            #flat_items
        }
    }
}

fn holds_reference_impl(model: &Model) -> Option<TokenStream> {
    let ident = own(model.ident);
    let (parameters, arguments, declared) = model.generics.split_for_impl();
    holds_reference(model).then(|| {
        quote! {
            #[automatically_derived]
            impl #parameters __tuplewire::HoldsReference for #ident #arguments #declared {}
        }
    })
}

/// A name for the input's lifetime that the type does not use.
fn input_lifetime(model: &Model) -> Lifetime {
    let taken = Names::within(model.generics);
    let mut name = "__de".to_owned();
    while taken.has_lifetime(&name) {
        name.push('_');
    }
    Lifetime::new(&format!("'{name}"), Span::call_site())
}

/// For a closure that only a debug build should keep apart.
fn inlined_in_release() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// The `CodecFor` or the adapter that an attribute selects. `fixed` is neither.
pub fn codec_type(via: &Via) -> Option<TokenStream> {
    match via {
        Via::With(codec) => Some(codec.to_token_stream()),
        Via::Serde { self_describing: false } => Some(quote!(__tuplewire::Serde)),
        Via::Serde { self_describing: true } => Some(quote!(__tuplewire::SelfDescribing)),
        Via::Adapter(adapter) => Some(with_same_for_blanks(adapter.to_token_stream())),
        Via::StandIn(stand_in) => Some(quote!(__tuplewire::As<#stand_in>)),
        Via::Fixed => None,
    }
}

fn with_same_for_blanks(adapter: TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(blank) if blank == "_" => quote!(__tuplewire::Same),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), with_same_for_blanks(group.stream())).into_token_stream()
        }
        other => other.into(),
    };
    adapter.into_iter().map(replace).collect()
}

/// The type whose items describe, write and read a `ty` in the way that an attribute has chosen.
fn chosen_codec(ty: &impl ToTokens, via: &Via) -> TokenStream {
    match codec_type(via) {
        None => quote!(__tuplewire::Fixed<#ty>),
        Some(adapter) if via.converts() => quote!(__tuplewire::Adapted<#ty, #adapter>),
        Some(codec) => quote!(__tuplewire::With<#ty, #codec>),
    }
}

/// The type whose items write all of a type with `via`, `into`, `with` or `serde`.
fn type_codec(model: &Model) -> Option<TokenStream> {
    Some(chosen_codec(&quote!(Self), &model.attributes.via.as_ref()?.value))
}

/// For a type that is not generic: how to handle it without naming it, and its entry for `linked()`.
fn linked(model: &Model) -> Option<TokenStream> {
    let name = naming::type_name(model);
    let transparent = model.attributes.transparent.is_some() || model.attributes.converts();
    let ty = model.static_type();
    let ops = match model.generics.lifetimes().next() {
        Some(_) => quote!(__tuplewire::ErasedOps::recode::<#ty>()),
        None => quote!(__tuplewire::Probe::<#ty>::ERASED_OPS),
    };
    (!model.is_generic()).then(|| {
        quote! {
            const __ERASED_OPS: __tuplewire::ErasedOps = #ops;
            __tuplewire::inventory::submit! {
                __tuplewire::LinkedType::new::<#ty>(#name, __ERASED_OPS, #transparent)
            }
        }
    })
}

/// The file and line of `span`. Its tokens have the user's edition, where `::core` may name nothing.
pub fn site(span: Span) -> TokenStream {
    quote_spanned!(span=> __tuplewire::concat!(__tuplewire::file!(), ":", __tuplewire::line!()))
}

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}
