//! Keeps lints off the output. An `allow` of the macro's own would be an error under a user's `forbid`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Member, Meta, Token};

/// Errors point at `span`, names still resolve as the macro's own, and lints pass over the tokens.
pub fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// A user's name as a token of the macro's own, whose use is no use of a deprecated item. It is raw,
/// since it may be a keyword in the macro's edition.
pub fn own(ident: &Ident) -> Ident {
    Ident::new_raw(&ident.unraw().to_string(), at(ident.span()))
}

pub fn own_member(member: &Member) -> Member {
    match member {
        Member::Named(ident) => Member::Named(own(ident)),
        Member::Unnamed(index) => Member::Unnamed(syn::Index { index: index.index, span: at(index.span) }),
    }
}

/// Allows the lints that these attributes allow or expect, as the output repeats the user's types.
pub fn allowances<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let lints = attributes
        .into_iter()
        .filter(|attribute| attribute.path().is_ident("allow") || attribute.path().is_ident("expect"))
        .filter_map(|attribute| attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok())
        .flatten()
        .filter(|lint| matches!(lint, Meta::Path(_)));
    quote!(#(#[allow(#lints)])*)
}

/// The fields of a deprecated type may name that type without a warning, and the output repeats them.
pub fn own_deprecation(attributes: &[Attribute]) -> Option<TokenStream> {
    attributes.iter().any(|attribute| attribute.path().is_ident("deprecated")).then(|| quote!(#[allow(deprecated)]))
}
