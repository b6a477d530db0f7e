//! A type as the derive sees it.

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Expr, Generics, Ident, Member, Type};

use crate::attributes::{FieldAttributes, TypeAttributes, VariantAttributes};
use crate::errors::Errors;

pub struct Model<'a> {
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    pub attributes: TypeAttributes,
    /// The integer type in `#[repr(..)]`.
    pub integer: Option<Ident>,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Struct(Vec<Field<'a>>),
    Enum(Vec<Variant<'a>>),
}

pub struct Variant<'a> {
    pub ident: &'a Ident,
    pub attributes: VariantAttributes,
    pub discriminant: Option<&'a Expr>,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub member: Member,
    /// Its name in the schema. An unnamed field has its position among those that are written.
    pub name: String,
    pub ty: &'a Type,
    pub attributes: FieldAttributes,
}

impl<'a> Model<'a> {
    pub fn new(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let attributes = TypeAttributes::parse(&input.attrs, errors);
        let body = match &input.data {
            Data::Struct(data) => Body::Struct(fields(&data.fields, errors)),
            Data::Enum(data) => {
                let variants = data.variants.iter().map(|variant| Variant {
                    ident: &variant.ident,
                    attributes: VariantAttributes::parse(&variant.attrs, errors),
                    discriminant: variant.discriminant.as_ref().map(|(_, expression)| expression),
                    fields: fields(&variant.fields, errors),
                });
                Body::Enum(variants.collect())
            }
            Data::Union(data) => {
                if attributes.via.is_none() {
                    errors.at(
                        data.union_token.span,
                        "a union does not say which field it holds; use an enum, or `#[codec(with = ..)]`",
                    );
                }
                Body::Struct(Vec::new())
            }
        };
        Self { ident: &input.ident, generics: &input.generics, attributes, integer: integer_repr(&input.attrs), body }
    }

    pub fn name(&self) -> String {
        self.attributes.name.as_ref().map_or_else(|| self.ident.unraw().to_string(), |name| name.value.clone())
    }

    /// The fields of the struct, or of each variant.
    pub fn field_lists(&self) -> Vec<&[Field<'a>]> {
        match &self.body {
            Body::Struct(fields) => vec![fields],
            Body::Enum(variants) => variants.iter().map(|variant| &*variant.fields).collect(),
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.field_lists().into_iter().flatten()
    }

    /// Whether there is more than one such type, leaving lifetimes aside.
    pub fn is_generic(&self) -> bool {
        self.generics.params.len() > self.generics.lifetimes().count()
    }
}

impl Field<'_> {
    pub fn is_written(&self) -> bool {
        self.attributes.skip.is_none()
    }
}

impl Variant<'_> {
    pub fn name(&self) -> String {
        self.ident.unraw().to_string()
    }
}

fn integer_repr(attributes: &[Attribute]) -> Option<Ident> {
    let lists = attributes.iter().filter(|it| it.path().is_ident("repr")).filter_map(|it| it.meta.require_list().ok());
    lists.flat_map(|list| list.tokens.clone()).find_map(|token| match token {
        TokenTree::Ident(word) if word.to_string().starts_with(['u', 'i']) => Some(word),
        TokenTree::Group(group) => {
            syn::parse2::<Ident>(group.stream()).ok().filter(|word| word.to_string().starts_with(['u', 'i']))
        }
        _ => None,
    })
}

fn fields<'a>(fields: &'a syn::Fields, errors: &mut Errors) -> Vec<Field<'a>> {
    let mut written = 0usize;
    let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
        let attributes = FieldAttributes::parse(&field.attrs, errors);
        let name = field.ident.as_ref().map_or_else(|| written.to_string(), |ident| ident.unraw().to_string());
        written += usize::from(attributes.skip.is_none());
        Field { member, name, ty: &field.ty, attributes }
    });
    fields.collect()
}
