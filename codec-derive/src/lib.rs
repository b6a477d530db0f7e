//! The macros of tuplewire. Depend on the `tuplewire` crate, which re-exports and documents them.
//!
//! The derive works in stages: `attributes` parses, `model` gathers, `check` refuses,
//! `serde_attributes` warns, and `bounds`, `borrowing` and `expand` generate. Mistakes pile up, so that
//! one build reports them all.

mod attributes;
mod borrowing;
mod bounds;
mod check;
mod errors;
mod expand;
mod guard;
mod lints;
mod model;
mod naming;
mod serde_attributes;
mod spelling;

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};

/// Derives `Codec` and `Decode`.
#[proc_macro_derive(Codec, attributes(codec))]
pub fn derive_codec(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as syn::DeriveInput);
    let mut errors = errors::Errors::default();
    let model = model::Model::new(&input, &mut errors);
    check::all(&model, &mut errors);
    naming::check(&model, &mut errors);
    let mut output = serde_attributes::warnings(&model);
    match errors.finish() {
        Ok(()) => output.extend(expand::codec(&model)),
        Err(mistakes) => output.extend([mistakes.into_compile_error(), expand::refused(&model)]),
    }
    output.into()
}

/// Guards an `impl CodecFor<T>` and makes it nameable.
#[proc_macro_attribute]
pub fn codec(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item = syn::parse_macro_input!(item as syn::ItemImpl);
    // On a mistake the impl stays, so that its users do not fail too.
    let failed = |error: syn::Error| {
        let error = error.into_compile_error();
        quote::quote!(#error #item)
    };
    guard::expand(arguments.into(), item.clone()).unwrap_or_else(failed).into()
}

/// Puts the derived types of a module in a namespace.
#[proc_macro]
pub fn namespace(input: TokenStream) -> TokenStream {
    naming::declaration(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The path of the module that generated code calls, under whatever name the user has the crate.
fn runtime(chosen: Option<&syn::Path>) -> proc_macro2::TokenStream {
    if let Some(path) = chosen {
        return quote::quote!(#path::generated);
    }
    let name = match crate_name("tuplewire").or_else(|_| crate_name("tuplewire-core")) {
        Ok(FoundCrate::Name(name)) => name,
        Ok(FoundCrate::Itself) | Err(_) => "tuplewire".to_owned(),
    };
    let name = quote::format_ident!("{name}");
    quote::quote!(::#name::generated)
}
