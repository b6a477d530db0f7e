//! Warns of the `#[serde(..)]` attributes that hide or validate data, since the derive obeys none.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, LitStr, Meta};

use crate::attributes::Via;
use crate::model::{Body, Field, Model, Variant};
use crate::spelling::{is_named, path_of};

/// The starts of `with` modules that only choose a format.
const FORMATS: &[&str] = &[
    "serde_bytes",
    "chrono::serde::",
    "jiff::fmt::serde::",
    "rust_decimal::serde::",
    "time::serde::",
    "uuid::serde::",
];

pub fn warnings(model: &Model) -> TokenStream {
    let mut output = TokenStream::new();
    if model.attributes.via.is_some() {
        return output;
    }
    output.extend(on_type(model));
    if let Body::Enum(variants) = &model.body {
        output.extend(variants.iter().filter_map(|variant| on_variant(model, variant)));
    }
    output.extend(model.fields().filter_map(|field| on_field(model, field)));
    output
}

fn on_type(model: &Model) -> Option<TokenStream> {
    let converts = |key: &Key| key.is(&["try_from", "from", "into"]) || (key.is(&["remote"]) && key.value == "Self");
    let key = keys(model.written_attributes).find(converts).filter(|_| model.attributes.as_is.is_none())?;
    let advice = match place_for_codec(model) {
        Some(place) => format!(
            "put `#[codec(into = .., try_from = ..)]`, `#[codec(serde)]` or `#[codec(with = YourCodec)]` {place} to run it, \
             or `#[codec(as_is)]` on the type to send it as it is"
        ),
        None => "put `#[codec(as_is)]` on the type, and `#[codec(with = YourCodec)]` on any field that needs that work"
            .to_owned(),
    };
    let message = format!("its fields travel without that conversion or validation; {advice}");
    Some(warning(&key, &model.rust_name(), &message))
}

fn on_variant(model: &Model, variant: &Variant) -> Option<TokenStream> {
    let key = keys(variant.written_attributes).find(|key| key.skips() || key.runs_code())?;
    let effect = if key.skips() { "the variant is sent and received" } else { "that function does not run" };
    let on_type = place_for_codec(model)
        .map(|place| format!("`#[codec(serde(self_describing))]` {place} to obey it, or "))
        .unwrap_or_default();
    let message = format!("{effect}; put {on_type}`#[codec(as_is)]` on the variant to send it as it is");
    let name = format!("{}::{}", model.rust_name(), variant.name());
    variant.attributes.as_is.is_none().then(|| warning(&key, &name, &message))
}

fn on_field(model: &Model, field: &Field) -> Option<TokenStream> {
    let via = field.attributes.via.as_ref().map(|via| &via.value);
    let is_marker = path_of(field.ty).is_some_and(|path| is_named(path, "PhantomData"));
    if !field.is_written()
        || field.attributes.as_is.is_some()
        || is_marker
        || matches!(via, Some(Via::With(_) | Via::Adapter(_)))
    {
        return None;
    }
    // `#[codec(serde)]` on a field is no help: it runs the impls of the field's type, which see no such attribute.
    if let Some(key) = keys(field.written_attributes).find(Key::skips) {
        let place = if via.is_some() { "in place of its codec" } else { "on it" };
        let message = format!(
            "the field is sent and received; put `#[codec(skip)]` {place} to leave it out, \
             or add `#[codec(as_is)]` to send it"
        );
        return Some(warning(&key, &field.place, &message));
    }
    let key = keys(field.written_attributes).find(Key::runs_code)?;
    let on_type =
        place_for_codec(model).map(|place| format!("`#[codec(serde)]` {place} to run it, ")).unwrap_or_default();
    let message = format!(
        "that function does not run; put {on_type}`#[codec(with = YourCodec)]` on the field to do its work, \
         or `#[codec(as_is)]` on the field to send it as it is"
    );
    Some(warning(&key, &field.place, &message))
}

/// Where a codec for the whole type goes. A type with a lifetime cannot have one.
fn place_for_codec(model: &Model) -> Option<&'static str> {
    let place = if model.attributes.transparent.is_some() { "in place of `transparent`" } else { "on the type" };
    model.generics.lifetimes().next().is_none().then_some(place)
}

/// A macro has no warnings on stable Rust, so it uses a deprecated item, with the span of the user's own token.
/// The `warn` keeps it a warning where deprecations are allowed or denied.
fn warning(key: &Key, subject: &str, message: &str) -> TokenStream {
    let note = format!("`#[derive(Codec)]` ignores `#[serde({})]` on `{subject}`, so {message}", key.name);
    let item = Ident::new("IGNORED_SERDE_ATTRIBUTE", key.name.span());
    quote! {
        #[warn(deprecated)]
        const _: () = {
            #[deprecated(note = #note)]
            const IGNORED_SERDE_ATTRIBUTE: () = ();
            #item
        };
    }
}

/// One item in a `#[serde(..)]` list.
struct Key {
    name: Ident,
    /// The text after `=`, or nothing.
    value: String,
}

impl Key {
    fn is(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name == name)
    }

    fn skips(&self) -> bool {
        self.is(&["skip", "skip_serializing", "skip_deserializing"])
    }

    fn runs_code(&self) -> bool {
        let is_format = FORMATS.iter().any(|start| self.value.trim_start_matches("::").starts_with(start));
        self.is(&["with", "serialize_with", "deserialize_with"]) && !is_format
    }
}

/// Reads tokens and not syntax, since mistakes here are for serde to report.
fn keys(attributes: &[Attribute]) -> impl Iterator<Item = Key> {
    let mut keys = Vec::new();
    for attribute in attributes {
        if let Meta::List(list) = &attribute.meta
            && list.path.is_ident("serde")
        {
            let tokens = without_invisible_groups(list.tokens.clone());
            let items = tokens.split(|token| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ','));
            keys.extend(items.filter_map(key));
        }
    }
    keys.into_iter()
}

fn key(item: &[TokenTree]) -> Option<Key> {
    let TokenTree::Ident(name) = item.first()? else { return None };
    let literal = item.get(2).and_then(|token| syn::parse2::<LitStr>(token.clone().into()).ok());
    Some(Key { name: name.clone(), value: literal.map(|literal| literal.value()).unwrap_or_default() })
}

/// A `macro_rules` macro wraps each of its arguments in one.
fn without_invisible_groups(tokens: TokenStream) -> Vec<TokenTree> {
    let unwrapped = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) if group.delimiter() == proc_macro2::Delimiter::None => {
            without_invisible_groups(group.stream())
        }
        other => vec![other],
    });
    unwrapped.collect()
}
