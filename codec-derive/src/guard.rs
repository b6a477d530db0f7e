//! `#[tuplewire::codec(..)]`: ties a hand-written codec to the fields of its type.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::spanned::Spanned;
use syn::{GenericArgument, ItemImpl, LitInt, Member, Path, PathArguments, Token, Type};

use crate::attributes::{Given, bare_or_quoted, key, name, set, unknown};
use crate::expand::{option, site};
use crate::lints::{allowances, at};
use crate::model::member_name;

#[derive(Default)]
struct Arguments {
    carries: Option<Given<Vec<Member>>>,
    omits: Option<Given<Vec<Member>>>,
    version: Option<Given<u32>>,
    name: Option<Given<String>>,
    krate: Option<Given<Path>>,
}

pub fn expand(arguments: TokenStream, mut item: ItemImpl) -> syn::Result<TokenStream> {
    let arguments = parse(arguments)?;
    let subject = subject(&item)?;
    let runtime = crate::runtime(arguments.krate.as_ref().map(|path| &path.value));
    let version = arguments.version.as_ref().map_or(1, |version| version.value);
    let name = option(arguments.name.as_ref().map(|name| &name.value));
    let probing = quote!(use #runtime::Lacking as _;);
    let mut added = quote! {
        const OPAQUE_KIND: #runtime::OpaqueKind = #runtime::OpaqueKind::HandWritten { version: #version };
        const NAME: ::core::option::Option<&'static ::core::primitive::str> = #name;

        fn subject(__tw_describer: &mut #runtime::Describer<'_>) -> ::core::option::Option<#runtime::Shape> {
            #probing
            #runtime::Probe::<#subject>::NEW.shape(__tw_describer)
        }
    };
    if arguments.carries.is_some() || arguments.omits.is_some() {
        let [carries, omits] =
            [&arguments.carries, &arguments.omits].map(|list| list.as_ref().map_or(&[][..], |list| &list.value));
        no_field_twice(carries.iter().chain(omits))?;
        added.extend(guarded(&runtime, &probing, &subject, carries, omits)?);
    }
    item.items.push(syn::ImplItem::Verbatim(added));

    let codec = &item.self_ty;
    let site = site(codec.span());
    let linked = item.generics.params.is_empty().then(|| {
        let allowances = allowances(&item.attrs);
        quote! {
            #allowances
            const _: () = {
                use #runtime as __tuplewire;

                __tuplewire::inventory::submit! {
                    __tuplewire::LinkedCodec::new(
                        ::core::module_path!(),
                        #site,
                        || { #probing __tuplewire::Probe::<#subject>::NEW.linkable::<#codec>() },
                        false,
                    )
                }
            };
        }
    });
    Ok(quote!(#item #linked))
}

fn guarded(
    runtime: &TokenStream,
    probing: &TokenStream,
    subject: &Type,
    carries: &[Member],
    omits: &[Member],
) -> syn::Result<TokenStream> {
    let constructor = constructor(subject)?;
    let probes = |members: &[Member]| -> Vec<_> {
        members
            .iter()
            .map(|member| quote!(#runtime::Probe::field(|__tw_value: &#subject| &raw const __tw_value.#member)))
            .collect()
    };
    let carried = probes(carries);
    let omitted = probes(omits);
    let carried_names = carries.iter().map(member_name);
    let omitted_names = omits.iter().map(member_name);
    // In a struct literal, unlike a pattern, rustc names the field that the lists lack.
    let literal = quote_spanned!(at(subject.span())=> #constructor {
        #(#carries: match #carried.get(__tw_input)? {
            ::core::result::Result::Ok(__tw_field) => __tw_field,
            ::core::result::Result::Err(__tw_error) => return ::core::option::Option::Some(::core::result::Result::Err(__tw_error)),
        },)*
        #(#omits: #omitted.default_value()?,)*
    });
    Ok(quote! {
        const OMITS: &'static [&'static ::core::primitive::str] = &[#(#omitted_names),*];

        fn carries(__tw_describer: &mut #runtime::Describer<'_>) -> ::core::option::Option<#runtime::Vec<#runtime::Field>> {
            #probing
            ::core::option::Option::Some(#runtime::list([
                #(#runtime::Field::new(#carried_names, #carried.shape(__tw_describer).unwrap_or(#runtime::Shape::Unknown))),*
            ]))
        }

        fn assemble(__tw_input: &mut #runtime::Source<'_, '_>) -> ::core::option::Option<#runtime::Result<#subject>> {
            #probing
            ::core::option::Option::Some(::core::result::Result::Ok(#literal))
        }

        fn disassemble(__tw_value: &#subject, __tw_out: &mut #runtime::Writer<'_>) -> ::core::option::Option<#runtime::Result<()>> {
            #probing
            #({
                // The struct may be packed.
                let __tw_done = #runtime::with_field!(__tw_value, #carries, |__tw_field: &_| #carried.put(__tw_field, __tw_out))??;
                if __tw_done.is_err() {
                    return ::core::option::Option::Some(__tw_done);
                }
            })*
            ::core::option::Option::Some(::core::result::Result::Ok(()))
        }
    })
}

fn parse(tokens: TokenStream) -> syn::Result<Arguments> {
    let mut arguments = Arguments::default();
    let parser = syn::meta::parser(|meta| match key(&meta).as_str() {
        "carries" => set(&mut arguments.carries, &meta, members(&meta)?),
        "omits" => set(&mut arguments.omits, &meta, members(&meta)?),
        "version" => {
            let literal: LitInt = meta.value()?.parse()?;
            match literal.base10_parse()? {
                0 => Err(syn::Error::new(literal.span(), "versions start at 1")),
                version => set(&mut arguments.version, &meta, version),
            }
        }
        "name" => set(&mut arguments.name, &meta, name(&meta)?),
        "crate" => set(&mut arguments.krate, &meta, bare_or_quoted(&meta)?),
        _ => Err(unknown(&meta, "a codec", "`carries(..)`, `omits(..)`, `version`, `name` and `crate`")),
    });
    parser.parse2(tokens)?;
    Ok(arguments)
}

fn members(meta: &ParseNestedMeta) -> syn::Result<Vec<Member>> {
    let list;
    syn::parenthesized!(list in meta.input);
    Ok(list.parse_terminated(Member::parse, Token![,])?.into_iter().collect())
}

fn no_field_twice<'a>(members: impl IntoIterator<Item = &'a Member>) -> syn::Result<()> {
    let mut seen = HashSet::new();
    match members.into_iter().find(|member| !seen.insert(member_name(member))) {
        Some(twice) => Err(syn::Error::new(
            twice.span(),
            format!("`{}` is listed twice; a field is carried or omitted", member_name(twice)),
        )),
        None => Ok(()),
    }
}

/// The `T` of `impl CodecFor<T> for ..`.
fn subject(item: &ItemImpl) -> syn::Result<Type> {
    let last = item.trait_.as_ref().and_then(|(path, _)| path.segments.last());
    if let Some(PathArguments::AngleBracketed(arguments)) = last.map(|segment| &segment.arguments)
        && let Some(GenericArgument::Type(subject)) = arguments.args.first()
    {
        return Ok(subject.clone());
    }
    Err(syn::Error::new(item.impl_token.span, "this attribute belongs on an `impl CodecFor<YourType> for YourCodec`"))
}

/// The type's path as a struct literal needs it: without type arguments.
fn constructor(subject: &Type) -> syn::Result<TokenStream> {
    match subject {
        Type::Group(group) => constructor(&group.elem),
        Type::Path(named) if named.qself.is_none() => {
            let mut path = named.path.clone();
            for segment in &mut path.segments {
                segment.arguments = PathArguments::None;
            }
            Ok(path.into_token_stream())
        }
        _ => Err(syn::Error::new(
            subject.span(),
            "`carries` and `omits` need a struct; leave them out for any other type",
        )),
    }
}
