//! Namespaces, and the name that a field pins for its type: parsing, mistakes and output.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{LitStr, Path, Token};

use crate::attributes::{Via, is_name_char};
use crate::errors::Errors;
use crate::expand::{option, site};
use crate::lints::at;
use crate::model::{Field, Model};

/// What the name of a Rust type may hold, beside the characters of a plain name.
const TYPE_PUNCTUATION: &str = "<>()[],;&*+=! ";

/// The longest pinned name, which leaves room for its codec's.
const MAX_PINNED: usize = 750;

/// A namespace. It is empty for none.
pub fn namespace(literal: &LitStr) -> syn::Result<String> {
    let name = literal.value();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(is_name_char);
    if !name.is_empty() && (name.len() > 255 || !name.split('.').all(is_word)) {
        let message = "a namespace has up to 255 letters, digits, `_`, `$` and `-`, with single dots between its parts";
        return Err(syn::Error::new(literal.span(), message));
    }
    Ok(name)
}

/// The name of a field's type, which may have arguments.
pub fn pinned(meta: &ParseNestedMeta) -> syn::Result<String> {
    let literal: LitStr = meta.value()?.parse()?;
    let name = literal.value();
    let fits = (1..=MAX_PINNED).contains(&name.len()) && name.trim() == name;
    if !(fits && name.chars().all(|c| is_name_char(c) || TYPE_PUNCTUATION.contains(c)) && is_balanced(&name)) {
        let message = "expected the name of the field's type without module paths, such as \"Point\" or \"Vec<Point>\"";
        return Err(syn::Error::new(literal.span(), message));
    }
    Ok(name)
}

fn is_balanced(name: &str) -> bool {
    let mut awaited = Vec::new();
    for c in name.chars() {
        match c {
            '<' => awaited.push('>'),
            '(' => awaited.push(')'),
            '[' => awaited.push(']'),
            '>' | ')' | ']' if awaited.pop() != Some(c) => return false,
            _ => {}
        }
    }
    awaited.is_empty()
}

pub fn check(model: &Model, errors: &mut Errors) {
    if let Some(namespace) = model.attributes.namespace.as_ref().filter(|_| model.name().contains('.')) {
        errors.at(namespace.span, "this has no effect: a `name` with a dot already has its namespace");
    }
    for field in model.fields() {
        if let Some(name) = &field.attributes.name
            && !field.attributes.via.as_ref().is_some_and(|via| matches!(via.value, Via::With(_) | Via::Serde { .. }))
        {
            let message = "on a field, `name` names the type that `with` or `serde` writes; \
                           to rename the field itself, give its former name as `alias`";
            errors.at(name.span, message);
        }
    }
}

/// The type's `TypeName`.
pub fn type_name(model: &Model) -> TokenStream {
    let own = model.name();
    let namespace = option(model.attributes.namespace.as_ref().map(|namespace| &namespace.value));
    quote!(__tuplewire::TypeName { home: __tuplewire::home!(), namespace: #namespace, own: #own })
}

/// For a generic type: its entry for the check, which looks for an instance.
pub fn linked_generic(model: &Model) -> Option<TokenStream> {
    model.is_generic().then(|| {
        let name = type_name(model);
        let identifier = model.rust_name();
        let site = site(model.ident.span());
        let borrows = model.generics.lifetimes().next().is_some();
        quote! {
            __tuplewire::inventory::submit! {
                __tuplewire::LinkedGeneric { name: #name, identifier: #identifier, site: #site, borrows: #borrows }
            }
        }
    })
}

/// The shape of a field that pins its type's name. `codec` writes the field.
pub fn pinned_shape(field: &Field, codec: &TokenStream) -> Option<TokenStream> {
    let name = &field.attributes.name.as_ref()?.value;
    let call = quote_spanned!(at(field.ty.span())=> <#codec>::pinned_shape::<__TwPin>(__tw_describer, #name));
    Some(quote!({ enum __TwPin {} #call }))
}

/// `namespace!("name")`, or `namespace!("name", crate = path)`.
pub fn declaration(input: TokenStream) -> syn::Result<TokenStream> {
    let arguments = |input: ParseStream| {
        let expected = |error: syn::Error| syn::Error::new(error.span(), "expected `namespace!(\"your_name\")`");
        let name = namespace(&input.parse().map_err(expected)?)?;
        if input.parse::<Option<Token![,]>>()?.is_none() || input.is_empty() {
            return Ok((name, None));
        }
        input.parse::<Token![crate]>()?;
        input.parse::<Token![=]>()?;
        Ok((name, Some(input.parse::<Path>()?)))
    };
    let (name, krate) = arguments.parse2(input)?;
    let runtime = crate::runtime(krate.as_ref());
    // The constant makes a second declaration an error, and `self::` one inside a function.
    Ok(quote! {
        const ONE_NAMESPACE_AT_THE_TOP_OF_A_MODULE: &::core::primitive::str = #name;
        #runtime::inventory::submit! {
            #runtime::Namespace { home: #runtime::home!(), name: self::ONE_NAMESPACE_AT_THE_TOP_OF_A_MODULE }
        }
    })
}
