//! Parses `#[codec(..)]`.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, ExprPath, LitInt, LitStr, Path, Token, Type, WherePredicate};

use crate::errors::Errors;
use crate::naming;
use crate::spelling::text;

/// An attribute's value, and where its key is.
pub struct Given<T> {
    pub span: Span,
    pub value: T,
}

/// A codec other than the type's own.
pub enum Via {
    With(Box<Type>),
    Serde {
        self_describing: bool,
    },
    Fixed,
    Adapter(Box<Type>),
    /// By `into`, with `try_from` or `from`.
    StandIn(Box<Type>),
}

impl Via {
    /// Whether the value travels as a stand-in, whose schema it takes.
    pub fn converts(&self) -> bool {
        matches!(self, Self::Adapter(_) | Self::StandIn(_))
    }
}

#[derive(Default)]
pub struct TypeAttributes {
    pub name: Option<Given<String>>,
    pub namespace: Option<Given<String>>,
    pub id: Option<Given<u32>>,
    pub aliases: Vec<Given<String>>,
    pub via: Option<Given<Via>>,
    pub transparent: Option<Given<()>>,
    pub bound: Option<Given<Vec<WherePredicate>>>,
    pub krate: Option<Given<Path>>,
    pub as_is: Option<Given<()>>,
}

#[derive(Default)]
pub struct FieldAttributes {
    pub name: Option<Given<String>>,
    pub skip: Option<Given<()>>,
    pub default: Option<Given<Option<ExprPath>>>,
    pub aliases: Vec<Given<String>>,
    pub via: Option<Given<Via>>,
    pub as_is: Option<Given<()>>,
}

#[derive(Default)]
pub struct VariantAttributes {
    pub aliases: Vec<Given<String>>,
    pub other: Option<Given<()>>,
    pub as_is: Option<Given<()>>,
}

impl TypeAttributes {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut parsed = Self::default();
        let mut into = None;
        let mut from = None;
        each_key(attributes, errors, |key, meta| match key {
            "name" => set(&mut parsed.name, meta, name(meta)?),
            "namespace" => set(&mut parsed.namespace, meta, naming::namespace(&meta.value()?.parse()?)?),
            "id" => set(&mut parsed.id, meta, meta.value()?.parse::<LitInt>()?.base10_parse()?),
            "alias" => push_alias(&mut parsed.aliases, meta),
            "with" | "serde" | "via" => set_via(&mut parsed.via, key, meta),
            "into" => set(&mut into, meta, bare_or_quoted(meta)?),
            "from" | "try_from" if from.is_some() => Err(meta.error("give only one `from` or `try_from`")),
            "from" | "try_from" => set(&mut from, meta, bare_or_quoted(meta)?),
            "transparent" => set(&mut parsed.transparent, meta, ()),
            "bound" => {
                let text: LitStr = meta.value()?.parse()?;
                let predicates = text.parse_with(Punctuated::<_, Token![,]>::parse_terminated)?;
                set(&mut parsed.bound, meta, predicates.into_iter().collect())
            }
            "crate" => set(&mut parsed.krate, meta, bare_or_quoted(meta)?),
            "as_is" => set(&mut parsed.as_is, meta, ()),
            _ => Err(unknown(
                meta,
                "a type",
                "`name`, `namespace`, `id`, `alias`, `via`, `into`, `try_from`, `from`, `with`, `serde`, `transparent`, \
                 `bound`, `crate` and `as_is`",
            )),
        });
        parsed.set_stand_in(into, from, errors);
        parsed
    }

    fn set_stand_in(&mut self, into: Option<Given<Box<Type>>>, from: Option<Given<Box<Type>>>, errors: &mut Errors) {
        match (&into, &from) {
            (Some(into), None) => {
                let stand_in = text(&into.value);
                errors.at(
                    into.span,
                    format!("the type must be read too; add `try_from = {stand_in}` or `from = {stand_in}`"),
                );
            }
            (None, Some(from)) => {
                errors.at(from.span, format!("the type must be written too; add `into = {}`", text(&from.value)))
            }
            (Some(into), Some(from)) if text(&into.value) != text(&from.value) => {
                errors.at(
                    from.span,
                    format!("a type has one stand-in; name `{}` here, as `into` does", text(&into.value)),
                );
            }
            (Some(into), Some(_)) if self.via.is_some() => errors.at(into.span, ONLY_ONE),
            _ => {}
        }
        if let Some(Given { span, value }) = into.or(from) {
            self.via = Some(Given { span, value: Via::StandIn(value) });
        }
    }

    /// Whether the type travels as a stand-in.
    pub fn converts(&self) -> bool {
        self.via.as_ref().is_some_and(|via| via.value.converts())
    }
}

impl FieldAttributes {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut parsed = Self::default();
        each_key(attributes, errors, |key, meta| match key {
            "name" => set(&mut parsed.name, meta, naming::pinned(meta)?),
            "skip" => set(&mut parsed.skip, meta, ()),
            "default" => {
                let function = meta.input.peek(Token![=]).then(|| bare_or_quoted(meta)).transpose();
                let expected = "expected the path of a function that returns the default, as in `default = five`";
                set(&mut parsed.default, meta, function.map_err(|error| syn::Error::new(error.span(), expected))?)
            }
            "alias" => push_alias(&mut parsed.aliases, meta),
            "with" | "serde" | "fixed" | "via" => set_via(&mut parsed.via, key, meta),
            "as_is" => set(&mut parsed.as_is, meta, ()),
            _ => Err(unknown(
                meta,
                "a field",
                "`skip`, `default`, `alias`, `via`, `with`, `serde`, `name`, `fixed` and `as_is`",
            )),
        });
        parsed
    }

    /// Where one of them is, if there is any.
    pub fn any(&self) -> Option<Span> {
        let spans = [
            span_of(&self.skip),
            span_of(&self.default),
            span_of(&self.via),
            span_of(&self.as_is),
            self.aliases.first().map(|alias| alias.span),
        ];
        spans.into_iter().flatten().next()
    }
}

impl VariantAttributes {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut parsed = Self::default();
        each_key(attributes, errors, |key, meta| match key {
            "alias" => push_alias(&mut parsed.aliases, meta),
            "other" => set(&mut parsed.other, meta, ()),
            "as_is" => set(&mut parsed.as_is, meta, ()),
            _ => Err(unknown(meta, "a variant", "`alias`, `other` and `as_is`")),
        });
        parsed
    }
}

pub fn span_of<T>(given: &Option<Given<T>>) -> Option<Span> {
    given.as_ref().map(|given| given.span)
}

fn each_key(
    attributes: &[Attribute],
    errors: &mut Errors,
    mut parse: impl FnMut(&str, &ParseNestedMeta) -> syn::Result<()>,
) {
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("codec")) {
        if let Err(error) = attribute.parse_nested_meta(|meta| parse(&key(&meta), &meta)) {
            errors.push(error);
        }
    }
}

pub fn key(meta: &ParseNestedMeta) -> String {
    meta.path.get_ident().map(ToString::to_string).unwrap_or_default()
}

pub fn unknown(meta: &ParseNestedMeta, place: &str, known: &str) -> syn::Error {
    let hint = match key(meta).as_str() {
        "rename" => "; after a rename, give the former name as `alias`",
        "borrow" => "; a `&str` or `&[u8]` borrows without one",
        "bound" => "; put `bound` on the type",
        "into" | "from" | "try_from" if place == "a field" => "; a field converts by `via = As<..>`",
        "skip" | "default" | "fixed" if place != "a codec" => "; put it on a field",
        _ => "",
    };
    syn::Error::new(meta.path.span(), format!("unknown attribute for {place}; there are {known}{hint}"))
}

pub fn set<T>(slot: &mut Option<Given<T>>, meta: &ParseNestedMeta, value: T) -> syn::Result<()> {
    match slot.replace(Given { span: meta.path.span(), value }) {
        Some(_) => Err(syn::Error::new(meta.path.span(), format!("`{}` is given twice", key(meta)))),
        None => Ok(()),
    }
}

const ONLY_ONE: &str = "only one of `via`, `into`, `with`, `serde` and `fixed` can choose the codec";

fn set_via(slot: &mut Option<Given<Via>>, key: &str, meta: &ParseNestedMeta) -> syn::Result<()> {
    if slot.is_some() {
        return Err(syn::Error::new(meta.path.span(), ONLY_ONE));
    }
    let via = match key {
        "with" => Via::With(bare_or_quoted(meta)?),
        "via" => Via::Adapter(bare_or_quoted(meta)?),
        "fixed" => Via::Fixed,
        _ if meta.input.peek(syn::token::Paren) => {
            let only_option = |inner: ParseNestedMeta| match inner.path.is_ident("self_describing") {
                true => Ok(()),
                false => Err(inner.error("the only option of `serde` is `self_describing`")),
            };
            meta.parse_nested_meta(only_option)?;
            Via::Serde { self_describing: true }
        }
        _ => Via::Serde { self_describing: false },
    };
    set(slot, meta, via)
}

fn push_alias(aliases: &mut Vec<Given<String>>, meta: &ParseNestedMeta) -> syn::Result<()> {
    aliases.push(Given { span: meta.path.span(), value: name(meta)? });
    Ok(())
}

/// A name that a lock file can hold.
pub fn name(meta: &ParseNestedMeta) -> syn::Result<String> {
    let literal: LitStr = meta.value()?.parse()?;
    let name = literal.value();
    if name.is_empty() || name.len() > 255 || !name.chars().all(is_name_char) {
        return Err(syn::Error::new(literal.span(), "a name has up to 255 letters, digits, `_`, `.`, `$` and `-`"));
    }
    Ok(name)
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "_.$-".contains(c)
}

/// `key = value`, or `key = "value"` as serde's users write it.
pub fn bare_or_quoted<T: Parse>(meta: &ParseNestedMeta) -> syn::Result<T> {
    let value = meta.value()?;
    if value.peek(LitStr) { value.parse::<LitStr>()?.parse() } else { value.parse() }
}
