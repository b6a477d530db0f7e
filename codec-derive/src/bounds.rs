//! The `where` clauses of a generic type's impls.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Ident, Type, TypePath, WherePredicate};

use crate::attributes::Via;
use crate::expand::codec_type;
use crate::model::{Body, Field, Model};
use crate::spelling::{Names, cow_content, path_of};

pub struct Bounds {
    /// The type parameters, and their associated types, that are written by their own codec.
    pub coded: Vec<TypePath>,
    /// The types that are read in their place.
    pub decoded: Vec<TokenStream>,
    /// What both impls need beyond that.
    pub shared: Vec<TokenStream>,
    /// What only decoding needs.
    pub decoding: Vec<TokenStream>,
}

impl Bounds {
    pub fn of(model: &Model) -> Self {
        let declared = model.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let mut bounds = Self {
            coded: Vec::new(),
            decoded: Vec::new(),
            shared: declared.map(ToTokens::to_token_stream).collect(),
            decoding: Vec::new(),
        };
        let parameters: Vec<_> = model.generics.type_params().map(|parameter| &parameter.ident).collect();
        if may_be_unsized(model) {
            bounds.shared.push(quote!(Self: ::core::marker::Sized));
        }
        if let Some(bound) = &model.attributes.bound {
            bounds.shared.extend(bound.value.iter().map(ToTokens::to_token_stream));
            return bounds;
        }
        if let Some(via) = model.attributes.via.as_ref().filter(|_| model.is_generic()) {
            bounds.require(&quote!(Self), &via.value);
            return bounds;
        }
        for field in model.fields() {
            let ty = field.ty;
            let mentions = Mentions::within(ty, &parameters);
            if mentions.is_empty() {
                continue;
            }
            match &field.attributes.via {
                Some(via) => bounds.require(ty, &via.value),
                None if field.is_written() => {
                    bounds.decoded.extend(decoded(model, field, &mentions));
                    bounds.coded.extend(mentions);
                }
                None => {}
            }
            match field.attributes.default.as_ref().map(|default| &default.value) {
                Some(Some(_)) => {}
                Some(None) if field.is_written() => bounds.shared.push(quote!(#ty: ::core::default::Default)),
                _ if field.is_written() => {}
                _ => bounds.decoding.push(quote!(#ty: ::core::default::Default)),
            }
        }
        bounds
    }

    fn require(&mut self, ty: &impl ToTokens, via: &Via) {
        self.shared.push(match codec_type(via) {
            Some(adapter) if via.converts() => quote!(#adapter: __tuplewire::Via<#ty>),
            Some(codec) => quote!(#ty: 'static, #codec: __tuplewire::CodecFor<#ty> + 'static),
            None => quote!(#ty: __tuplewire::FixedWidth),
        });
    }

    /// Whether the parameter has a codec, and so a shape to put in the type's name.
    pub fn has_codec(&self, model: &Model, parameter: &Ident) -> bool {
        let states_it = |predicate: &TokenStream| {
            let text = predicate.to_string();
            text.starts_with(&format!("{parameter} :")) && (text.contains("Codec") || text.contains("DecodeOwned"))
        };
        self.coded.iter().any(|path| path.path.is_ident(parameter))
            || (model.attributes.bound.is_some() && self.shared.iter().any(states_it))
    }
}

/// Whether it is a struct whose last field names a parameter, while some parameter is `?Sized`.
fn may_be_unsized(model: &Model) -> bool {
    let Body::Struct(fields) = &model.body else { return false };
    let clause = &model.generics.where_clause;
    let parameters = model.generics;
    Names::within(quote!(#parameters #clause)).has("Sized")
        && fields.last().is_some_and(|last| Names::within(last.ty).has_type_of(parameters))
}

/// A `Cow<T>` is read as `T::Owned`, which differs from `T` where the user has asked for `ToOwned`.
fn decoded(model: &Model, field: &Field, mentions: &[TypePath]) -> Vec<TokenStream> {
    struct Cows(Vec<Ident>);
    impl Visit<'_> for Cows {
        fn visit_path(&mut self, path: &syn::Path) {
            self.0.extend(cow_content(path).and_then(path_of).and_then(syn::Path::get_ident).cloned());
            visit::visit_path(self, path);
        }
    }
    let mut cows = Cows(Vec::new());
    cows.visit_type(field.ty);
    cows.0.retain(|parameter| declares_to_owned(model, parameter));
    let each = mentions.iter().map(|mention| match cows.0.iter().position(|cow| mention.path.is_ident(cow)) {
        Some(index) => {
            let parameter = cows.0.swap_remove(index);
            quote!(<#parameter as __tuplewire::ToOwned>::Owned)
        }
        None => mention.to_token_stream(),
    });
    each.collect()
}

fn declares_to_owned(model: &Model, parameter: &Ident) -> bool {
    let inline = model.generics.type_params().filter(|it| it.ident == *parameter).map(|it| &it.bounds);
    let predicates = model.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let separate = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(it) if path_of(&it.bounded_ty).is_some_and(|path| path.is_ident(parameter)) => {
            Some(&it.bounds)
        }
        _ => None,
    });
    inline.chain(separate).any(|bounds| Names::within(bounds).has("ToOwned"))
}

struct Mentions<'a> {
    parameters: &'a [&'a Ident],
    found: Vec<TypePath>,
}

impl Mentions<'_> {
    fn within(ty: &Type, parameters: &[&Ident]) -> Vec<TypePath> {
        let mut mentions = Mentions { parameters, found: Vec::new() };
        mentions.visit_type(ty);
        mentions.found
    }
}

impl Visit<'_> for Mentions<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        let segments = &ty.path.segments;
        let is_parameter =
            ty.qself.is_none() && segments.first().is_some_and(|first| self.parameters.contains(&&first.ident));
        let is_projection = ty.qself.as_ref().is_some_and(|owner| !Self::within(&owner.ty, self.parameters).is_empty());
        if is_parameter || is_projection {
            self.found.push(ty.clone());
        } else if let Some(last) = segments.last().filter(|last| last.ident != "PhantomData") {
            // A map's hasher is a parameter that is never written.
            let written = match last.ident.to_string().as_str() {
                "HashMap" | "IndexMap" => 2,
                "HashSet" | "IndexSet" => 1,
                _ => return visit::visit_type_path(self, ty),
            };
            if let syn::PathArguments::AngleBracketed(arguments) = &last.arguments {
                for argument in arguments.args.iter().take(written) {
                    self.visit_generic_argument(argument);
                }
            }
        }
    }
}
