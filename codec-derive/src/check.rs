//! The rules that span several attributes.

use std::collections::HashSet;

use syn::Type;
use syn::spanned::Spanned;

use crate::attributes::{Given, Via, span_of};
use crate::errors::Errors;
use crate::model::{Body, Field, Model};
use crate::spelling::{Names, bare, decoded_parts, path_of, text};

pub fn all(model: &Model, errors: &mut Errors) {
    id_needs_one_type(model, errors);
    transparent_needs_one_field_and_no_identity(model, errors);
    converted_type_has_no_identity(model, errors);
    type_codec_leaves_nothing_to_members(model, errors);
    other_is_one_unit_variant(model, errors);
    for field in model.fields() {
        skipped_field_has_no_wire_form(field, errors);
        field_has_a_size(field, errors);
    }
    for field in model.sent_fields() {
        references_can_borrow(model, field, errors);
        chosen_codec_has_an_owned_type(model, field, errors);
    }
    for fields in model.field_lists() {
        let written = fields.iter().filter(|field| field.is_written());
        aliases_are_free(written.map(|field| (field.name.clone(), &field.attributes.aliases)), errors);
    }
    if let Body::Enum(variants) = &model.body {
        aliases_are_free(variants.iter().map(|variant| (variant.name(), &variant.attributes.aliases)), errors);
    }
}

fn id_needs_one_type(model: &Model, errors: &mut Errors) {
    if let Some(span) = span_of(&model.attributes.id).filter(|_| model.is_generic()) {
        errors.at(span, "a generic type cannot have one `id`: each of its instances gets an ID from its own name");
    }
}

fn transparent_needs_one_field_and_no_identity(model: &Model, errors: &mut Errors) {
    let attributes = &model.attributes;
    let Some(span) = span_of(&attributes.transparent) else { return };
    if matches!(model.body, Body::Enum(_)) || model.fields().filter(|field| field.is_written()).count() != 1 {
        errors.at(span, "`transparent` needs a struct with exactly one field that is not skipped");
    }
    let alias = attributes.aliases.first().map(|alias| alias.span);
    for span in
        [span_of(&attributes.name), span_of(&attributes.id), span_of(&attributes.via), alias].into_iter().flatten()
    {
        errors.at(span, "a `transparent` type travels as its field, so it has no name, ID or codec of its own");
    }
}

fn converted_type_has_no_identity(model: &Model, errors: &mut Errors) {
    let attributes = &model.attributes;
    let spans =
        [span_of(&attributes.name), span_of(&attributes.id), attributes.aliases.first().map(|alias| alias.span)];
    for span in spans.into_iter().flatten().filter(|_| attributes.converts()) {
        errors
            .at(span, "the type travels as its stand-in, so it has no name or ID of its own; put this on the stand-in");
    }
}

fn type_codec_leaves_nothing_to_members(model: &Model, errors: &mut Errors) {
    let Some(span) = span_of(&model.attributes.via) else { return };
    if model.generics.lifetimes().next().is_some() {
        errors.at(
            span,
            "a type with a lifetime cannot use `via`, `into`, `with` or `serde`, which decode to owned values",
        );
    }
    let mut spans: Vec<_> = model.fields().filter_map(|field| field.attributes.any()).collect();
    if let Body::Enum(variants) = &model.body {
        let attributes = variants.iter().map(|variant| &variant.attributes);
        spans.extend(attributes.filter_map(|it| span_of(&it.other).or(it.aliases.first().map(|alias| alias.span))));
    }
    for span in spans {
        errors.at(span, "this has no effect: the type's `via`, `into`, `with` or `serde` writes all of it");
    }
}

fn other_is_one_unit_variant(model: &Model, errors: &mut Errors) {
    let Body::Enum(variants) = &model.body else { return };
    let others = variants.iter().filter_map(|variant| Some((variant, span_of(&variant.attributes.other)?)));
    for (index, (variant, span)) in others.enumerate() {
        if index > 0 {
            errors.at(span, "only one variant can be `other`");
        } else if !variant.fields.is_empty() {
            errors.at(span, "the `other` variant cannot have fields: an unknown variant has nothing to fill them with");
        }
    }
}

fn skipped_field_has_no_wire_form(field: &Field, errors: &mut Errors) {
    let alias = field.attributes.aliases.first().map(|alias| alias.span);
    if let Some(span) =
        span_of(&field.attributes.via).or(alias).or(span_of(&field.attributes.as_is)).filter(|_| !field.is_written())
    {
        errors.at(span, "this has no effect on a field with `skip`");
    }
}

fn field_has_a_size(field: &Field, errors: &mut Errors) {
    let is_text = path_of(field.ty).is_some_and(|path| path.is_ident("str"));
    if is_text || matches!(bare(field.ty), Type::Slice(_) | Type::TraitObject(_)) {
        let message =
            format!("the field `{}` has no size, so it cannot be received; put a `Box` around it", field.place);
        errors.at(field.ty.span(), message);
    }
}

fn references_can_borrow(model: &Model, field: &Field, errors: &mut Errors) {
    if !field.has_own_codec() {
        return;
    }
    for part in decoded_parts(field.ty) {
        let Type::Reference(reference) = part else { continue };
        let content = text(&reference.elem);
        let reason = if reference.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident == "static") {
            format!("no message lives for `'static`; use `Cow<'static, {content}>` or an owned type")
        } else if leads_to_parameter(model, part) && model.attributes.bound.is_none() {
            "of all references, only `&str` and `&[u8]` can borrow from the input; use a `Cow` or an owned type"
                .to_owned()
        } else {
            continue;
        };
        let message = format!("the field `{}` cannot be received into a `{}`: {reason}", field.place, text(part));
        return errors.at(field.ty.span(), message);
    }
}

/// Whether it is a type parameter behind references and slices. An alias with a parameter may stand for `str`.
fn leads_to_parameter(model: &Model, ty: &Type) -> bool {
    match bare(ty) {
        Type::Reference(reference) => leads_to_parameter(model, &reference.elem),
        Type::Slice(slice) => leads_to_parameter(model, &slice.elem),
        other => path_of(other).is_some_and(|path| model.generics.type_params().any(|it| path.is_ident(&it.ident))),
    }
}

fn chosen_codec_has_an_owned_type(model: &Model, field: &Field, errors: &mut Errors) {
    let Some(via) = field.attributes.via.as_ref().filter(|via| !matches!(via.value, Via::Fixed)) else { return };
    let names = Names::within(field.ty);
    // With a type parameter in it, the impls demand `'static` of the field's type, and so can the user.
    let may_be_static = names.has_type_of(model.generics)
        || model.attributes.bound.is_some()
        || Names::within(model.generics).has_lifetime("static")
        || Names::within(&model.generics.where_clause).has_lifetime("static");
    let is_projection = matches!(bare(field.ty), Type::Path(named) if named.qself.is_some());
    if names.has_lifetime_of(model.generics) && !may_be_static && !is_projection {
        let message = format!(
            "the field `{}` has a lifetime, but `via`, `with` and `serde` decode to owned values; use `'static` or an owned type",
            field.place
        );
        errors.at(via.span, message);
    }
}

/// A member may have its own name as an alias, which says that it is an earlier member of that name.
fn aliases_are_free<'a>(members: impl Iterator<Item = (String, &'a Vec<Given<String>>)>, errors: &mut Errors) {
    let members: Vec<_> = members.collect();
    let names: HashSet<_> = members.iter().map(|(name, _)| name).collect();
    let mut seen = HashSet::new();
    for (name, aliases) in &members {
        for Given { span, value: alias } in *aliases {
            let is_name_of_another = alias != name && names.contains(alias);
            if is_name_of_another || !seen.insert(alias) {
                errors.at(
                    *span,
                    format!("`{alias}` is already a name or an alias here, so old data would have two places to go"),
                );
            }
        }
    }
}
