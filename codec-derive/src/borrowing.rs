//! Which lifetimes of a type may borrow from the input.
//!
//! A bound on each field's type would be exact, but the compiler cannot prove such bounds for types
//! that hold each other. So a lifetime borrows unless its spelling shows that it does not.

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Lifetime, Type, TypeMacro, TypePath};

use crate::model::{Field, Model};
use crate::spelling::{Names, arguments, cow_content, decoded_parts, has_static_argument, is_named};

/// The lifetimes that the input must outlive.
pub fn borrowed_lifetimes<'a>(model: &Model<'a>) -> Vec<&'a Lifetime> {
    let mut search = Search { model, found: Vec::new(), hidden: false };
    for field in model.sent_fields().filter(|field| field.has_own_codec()) {
        search.visit_type(field.ty);
    }
    let declared = model.generics.lifetimes().map(|parameter| &parameter.lifetime);
    declared.filter(|lifetime| search.hidden || search.found.contains(lifetime)).collect()
}

/// Whether the type certainly holds a reference into the input.
pub fn holds_reference(model: &Model) -> bool {
    let mut parts = model.sent_fields().filter(|field| field.has_own_codec()).flat_map(|field| decoded_parts(field.ty));
    parts.any(|part| matches!(part, Type::Reference(_)))
}

/// Whether the field, such as a `Shelf<'static>`, is read from input that lends nothing. That suits
/// a type whose lifetime counts as borrowing, but ends in a `Cow` further down.
pub fn reads_without_lending(model: &Model, field: &Field) -> bool {
    let names = Names::within(field.ty);
    // Stated bounds cannot name the input's lifetime, so under them a parameter owns its data.
    let has_borrowing_parameter = names.has_type_of(model.generics) && model.attributes.bound.is_none();
    let may_borrow =
        names.has_macro || names.has("Self") || names.has_lifetime_of(model.generics) || has_borrowing_parameter;
    field.has_own_codec() && !may_borrow && has_static_argument(field.ty)
}

struct Search<'m, 'a> {
    model: &'m Model<'a>,
    found: Vec<Lifetime>,
    /// Whether some type may stand for any lifetime without naming it.
    hidden: bool,
}

impl Search<'_, '_> {
    /// Whether the path is `Self` written out, which borrows whatever the other fields do.
    fn is_self(&self, path: &syn::Path) -> bool {
        let declared = self.model.generics.lifetimes().map(|parameter| parameter.lifetime.to_string());
        let given = arguments(path).into_iter().map(|argument| argument.to_token_stream().to_string());
        self.model.is_named_by(path) && declared.eq(given.take(self.model.generics.lifetimes().count()))
    }
}

impl Visit<'_> for Search<'_, '_> {
    fn visit_lifetime(&mut self, lifetime: &Lifetime) {
        self.found.push(lifetime.clone());
    }

    fn visit_type_macro(&mut self, _: &TypeMacro) {
        self.hidden = true;
    }

    fn visit_type_path(&mut self, ty: &TypePath) {
        if ty.qself.is_some() {
            self.hidden |= Names::within(ty).has("Self");
            visit::visit_type_path(self, ty);
        } else if let Some(content) = cow_content(&ty.path) {
            self.visit_type(content);
        } else if self.is_self(&ty.path) {
            for argument in arguments(&ty.path).into_iter().skip(self.model.generics.lifetimes().count()) {
                self.visit_generic_argument(argument);
            }
        } else if !is_named(&ty.path, "PhantomData") {
            visit::visit_type_path(self, ty);
        }
    }
}
