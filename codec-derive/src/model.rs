//! A type as the derive sees it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Expr, ExprPath, Generics, Ident, Member, Meta, Path, Token, Type};

use crate::attributes::{FieldAttributes, TypeAttributes, VariantAttributes};
use crate::errors::Errors;
use crate::lints::own;
use crate::spelling::with_static_lifetimes;

pub struct Model<'a> {
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    pub attributes: TypeAttributes,
    /// All that the user wrote on it, for other macros and the compiler too.
    pub written_attributes: &'a [Attribute],
    /// The alignment that `#[repr(packed)]` gives its fields at most.
    pub packing: Option<TokenStream>,
    /// The integer type in `#[repr(..)]`.
    pub integer: Option<Ident>,
    pub is_union: bool,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Struct(Vec<Field<'a>>),
    Enum(Vec<Variant<'a>>),
}

pub struct Variant<'a> {
    pub ident: &'a Ident,
    pub attributes: VariantAttributes,
    pub written_attributes: &'a [Attribute],
    pub discriminant: Option<&'a Expr>,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub member: Member,
    /// Its name in the schema. An unnamed field has its position among those that are written.
    pub name: String,
    pub ty: &'a Type,
    pub attributes: FieldAttributes,
    pub written_attributes: &'a [Attribute],
    /// What a compile error calls it, as in `Shape::Circle.radius`.
    pub place: String,
}

impl<'a> Model<'a> {
    pub fn new(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let attributes = TypeAttributes::parse(&input.attrs, errors);
        let body = match &input.data {
            Data::Struct(data) => Body::Struct(fields(&input.ident.unraw().to_string(), &data.fields, errors)),
            Data::Enum(data) => {
                let variants = data.variants.iter().map(|variant| Variant {
                    ident: &variant.ident,
                    attributes: VariantAttributes::parse(&variant.attrs, errors),
                    written_attributes: &variant.attrs,
                    discriminant: variant.discriminant.as_ref().map(|(_, expression)| expression),
                    fields: fields(
                        &format!("{}::{}", input.ident.unraw(), variant.ident.unraw()),
                        &variant.fields,
                        errors,
                    ),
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
        Self {
            ident: &input.ident,
            generics: &input.generics,
            attributes,
            written_attributes: &input.attrs,
            packing: packing(&input.attrs),
            integer: integer(&input.attrs),
            is_union: matches!(input.data, Data::Union(_)),
            body,
        }
    }

    pub fn rust_name(&self) -> String {
        self.ident.unraw().to_string()
    }

    /// The type with `'static` for its lifetimes. It must have no other parameters.
    pub fn static_type(&self) -> TokenStream {
        with_static_lifetimes(&own(self.ident), self.generics)
    }

    /// What the user wrote on the type, its variants and its fields.
    pub fn all_written_attributes(&self) -> impl Iterator<Item = &Attribute> {
        let variants = match &self.body {
            Body::Struct(_) => &[][..],
            Body::Enum(variants) => variants,
        };
        let on_variants = variants.iter().flat_map(|variant| variant.written_attributes);
        let on_fields = self.fields().flat_map(|field| field.written_attributes);
        self.written_attributes.iter().chain(on_variants).chain(on_fields)
    }

    /// Whether the path is the type's own name, with any arguments.
    pub fn is_named_by(&self, path: &Path) -> bool {
        path.leading_colon.is_none() && path.segments.len() == 1 && path.segments[0].ident == *self.ident
    }

    pub fn name(&self) -> String {
        self.attributes.name.as_ref().map_or_else(|| self.rust_name(), |name| name.value.clone())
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

    /// The fields that the derive writes one by one. A codec on the type leaves it none.
    pub fn sent_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields().filter(|field| field.is_written() && self.attributes.via.is_none())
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

    pub fn converts(&self) -> bool {
        self.attributes.via.as_ref().is_some_and(|via| via.value.converts())
    }

    pub fn has_own_codec(&self) -> bool {
        self.is_written() && self.attributes.via.is_none()
    }

    /// Whether it takes its value from `Default`.
    pub fn needs_default(&self) -> bool {
        (!self.is_written() || self.attributes.default.is_some()) && self.default_function().is_none()
    }

    pub fn default_function(&self) -> Option<&ExprPath> {
        self.attributes.default.as_ref()?.value.as_ref()
    }
}

impl Variant<'_> {
    pub fn name(&self) -> String {
        self.ident.unraw().to_string()
    }
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(ident) => ident.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// The items of its `#[repr(..)]` attributes.
fn representation(attributes: &[Attribute]) -> impl Iterator<Item = Meta> {
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("repr"))
        .filter_map(|attribute| attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok())
        .flatten()
}

fn integer(attributes: &[Attribute]) -> Option<Ident> {
    let mut words = representation(attributes).filter_map(|hint| hint.path().get_ident().cloned());
    words.find(|word| word.to_string().starts_with(['u', 'i']))
}

fn packing(attributes: &[Attribute]) -> Option<TokenStream> {
    match representation(attributes).find(|hint| hint.path().is_ident("packed"))? {
        Meta::List(alignment) => Some(alignment.tokens),
        _ => Some(quote!(1)),
    }
}

fn fields<'a>(owner: &str, fields: &'a syn::Fields, errors: &mut Errors) -> Vec<Field<'a>> {
    let mut written = 0usize;
    let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
        let attributes = FieldAttributes::parse(&field.attrs, errors);
        let name = field.ident.as_ref().map_or_else(|| written.to_string(), |ident| ident.unraw().to_string());
        if attributes.skip.is_none() {
            written += 1;
        }
        let place = format!("{owner}.{}", member_name(&member));
        Field { member, name, ty: &field.ty, attributes, written_attributes: &field.attrs, place }
    });
    fields.collect()
}
