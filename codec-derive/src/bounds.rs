//! The `where` clauses of a generic type's impls.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Ident, Type, TypePath};

use crate::attributes::Via;
use crate::expand::codec_type;
use crate::model::Model;

pub struct Bounds {
    /// The type parameters, and their associated types, that are written by their own codec.
    pub coded: Vec<TypePath>,
    /// What both impls need beyond that.
    pub shared: Vec<TokenStream>,
    /// What only decoding needs.
    pub decoding: Vec<TokenStream>,
}

impl Bounds {
    pub fn of(model: &Model) -> Self {
        let declared = model.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let mut bounds =
            Self { coded: Vec::new(), shared: declared.map(ToTokens::to_token_stream).collect(), decoding: Vec::new() };
        let parameters: Vec<_> = model.generics.type_params().map(|parameter| &parameter.ident).collect();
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
                None if field.is_written() => bounds.coded.extend(mentions),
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
                arguments.args.iter().take(written).for_each(|argument| self.visit_generic_argument(argument));
            }
        }
    }
}
