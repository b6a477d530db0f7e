//! Named types: structs, enums, and bodies that only their own codec can read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

use super::{RustBinding, Shape};
use crate::Result;
use crate::btree::CollectBTree;
use crate::names::head;
use crate::wire::Writer;

/// The name of the built-in type that a `Value` field has.
pub(crate) const VALUE_NAME: &str = "tuplewire.Value";

/// A named type.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Its name, with any type arguments.
    pub name: String,
    /// Its type ID.
    pub id: u32,
    /// Its former names, without type arguments.
    pub aliases: Vec<String>,
    /// The codec name and the aliases of each type that its name mentions by a Rust name, if they say more than that.
    pub markers: BTreeMap<String, Vec<String>>,
    /// Whether it is a user's type. If not, it is built in or stands for one field's codec.
    pub is_user_type: bool,
    /// What this binary can do with it. A definition from a lock file has none.
    pub binding: Option<RustBinding>,
    body: Body,
    uses: BTreeSet<String>,
    digest: u64,
}

/// What a named type holds.
#[derive(Clone, Debug)]
pub enum Body {
    /// The fields in order.
    Struct(Vec<Field>),
    /// A variant's index, then its fields.
    Enum(Vec<Variant>),
    /// Framed bytes.
    Opaque(Opaque),
}

/// A field of a struct or variant. Those of tuple structs are named by their position.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type.
    pub shape: Shape,
    /// Its former names.
    pub aliases: Vec<String>,
    /// What it is called throughout its history. Empty until a lock file has said so.
    pub identities: Vec<String>,
    /// For an unnamed field: its place in the declaration, where skipped fields count too.
    pub position: Option<usize>,
    /// Whether it has `#[codec(default)]`.
    pub defaulted: bool,
    /// What its default is, as far as a lock file knows.
    pub default: Option<DefaultValue>,
    /// The name of the function that gives the default. A lock file has it only if the value varies.
    pub default_function: Option<String>,
    /// Writes the default. Only a type in this binary has it.
    pub fill: Option<fn(&mut Writer<'_>) -> Result<()>>,
}

/// The value of a field's `#[codec(default)]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefaultValue {
    /// Its body, with sets and maps sorted.
    Body(Vec<u8>),
    /// It is not the same at every call.
    Varies,
    /// It cannot be encoded, for this reason.
    Refused(String),
}

/// A variant of an enum.
#[derive(Clone, Debug)]
pub struct Variant {
    /// Its name.
    pub name: String,
    /// Its former names.
    pub aliases: Vec<String>,
    /// What it is called throughout its history. Empty until a lock file has said so.
    pub identities: Vec<String>,
    /// Whether it stands in for variants that this version lacks.
    pub other: bool,
    /// Its discriminant in decimal, if the enum states any.
    pub discriminant: Option<String>,
    /// Its fields.
    pub fields: Vec<Field>,
}

/// A body written by a hand-written codec or by the serde fallback.
#[derive(Clone, Debug)]
pub struct Opaque {
    /// The name of the type that is carried.
    pub subject: String,
    /// The name of the codec.
    pub codec: String,
    /// Which kind of codec it is.
    pub kind: OpaqueKind,
    /// The fields that a guarded codec says it carries.
    pub carries: Option<Vec<Field>>,
    /// The fields that a guarded codec leaves out.
    pub omits: Vec<String>,
}

/// The two kinds of opaque body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpaqueKind {
    /// A version, then a frame.
    HandWritten {
        /// The version that the codec writes.
        version: u32,
    },
    /// A frame.
    Fallback,
}

impl Definition {
    /// A user's type with the ID that its name gives.
    pub fn new(name: String, body: Body) -> Self {
        let uses = body.fields().flat_map(|(_, field)| field.shape.names()).map(str::to_owned).collect_btree();
        let id = super::id_of(&name);
        let mut definition = Self {
            name,
            id,
            aliases: Vec::new(),
            markers: BTreeMap::new(),
            is_user_type: true,
            binding: None,
            body,
            uses,
            digest: 0,
        };
        definition.digest = xxh3_64(definition.to_string().as_bytes());
        definition
    }

    /// What it holds.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// To record facts about the members. Their names and shapes must stay, since the digest covers them.
    pub(crate) fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    /// Records what `find` says of each field's default. It gets the field's step too, such as `.age`.
    pub fn set_defaults(&mut self, mut find: impl FnMut(&Field, &str) -> Option<DefaultValue>) {
        let mut set = |fields: &mut [Field], prefix: &str| {
            for field in fields {
                field.default = find(field, &format!("{prefix}.{}", field.name));
            }
        };
        match &mut self.body {
            Body::Struct(fields) => set(fields, ""),
            Body::Enum(variants) => {
                for variant in variants {
                    set(&mut variant.fields, &format!("::{}", variant.name));
                }
            }
            Body::Opaque(_) => {}
        }
    }

    /// A copy whose members are matched by their names and aliases.
    pub(crate) fn without_identities(&self) -> Self {
        let mut copy = self.clone();
        for field in copy.body.fields_mut() {
            field.identities.clear();
        }
        if let Body::Enum(variants) = &mut copy.body {
            for variant in variants {
                variant.identities.clear();
            }
        }
        copy
    }

    /// The name of the type whose values it describes. That is its own, unless it stands for one field's codec.
    pub fn subject(&self) -> &str {
        self.opaque().map_or(&self.name, |opaque| &opaque.subject)
    }

    /// Its name without type arguments, and its aliases.
    pub fn known_as(&self) -> impl Iterator<Item = &str> {
        std::iter::once(head(&self.name)).chain(self.aliases.iter().map(String::as_str))
    }

    /// Whether it is a built-in type with type arguments, such as `std.Result<T, E>`, all of which its fields hold.
    pub fn is_built_in_generic(&self) -> bool {
        !self.is_user_type && self.opaque().is_none() && self.name.contains('<')
    }

    /// Whether it is the type of a `Value` field, which holds a whole message.
    pub(crate) fn is_value(&self) -> bool {
        !self.is_user_type && self.name == VALUE_NAME
    }

    /// Its body, if that is opaque.
    pub fn opaque(&self) -> Option<&Opaque> {
        match &self.body {
            Body::Opaque(opaque) => Some(opaque),
            Body::Struct(_) | Body::Enum(_) => None,
        }
    }

    /// The named types that its fields mention.
    pub fn uses(&self) -> &BTreeSet<String> {
        &self.uses
    }

    /// A hash of all that decides its bytes, apart from the types that it uses.
    pub fn digest(&self) -> u64 {
        self.digest
    }
}

impl Body {
    /// Every field, with the variant that it belongs to.
    pub fn fields(&self) -> impl Iterator<Item = (Option<&Variant>, &Field)> {
        let (fields, variants): (&[Field], &[Variant]) = match self {
            Self::Struct(fields) => (fields, &[]),
            Self::Enum(variants) => (&[], variants),
            Self::Opaque(opaque) => (opaque.carries.as_deref().unwrap_or(&[]), &[]),
        };
        let in_variants =
            variants.iter().flat_map(|variant| variant.fields.iter().map(move |field| (Some(variant), field)));
        fields.iter().map(|field| (None, field)).chain(in_variants)
    }

    /// Every field of a struct or an enum.
    pub(crate) fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        let (fields, variants): (&mut [Field], &mut [Variant]) = match self {
            Self::Struct(fields) => (fields, &mut []),
            Self::Enum(variants) => (&mut [], variants),
            Self::Opaque(_) => (&mut [], &mut []),
        };
        fields.iter_mut().chain(variants.iter_mut().flat_map(|variant| &mut variant.fields))
    }
}

impl Field {
    /// A field with no aliases and no default.
    pub fn new(name: &str, shape: Shape) -> Self {
        Self {
            name: name.to_owned(),
            shape,
            aliases: Vec::new(),
            identities: Vec::new(),
            position: None,
            defaulted: false,
            default: None,
            default_function: None,
            fill: None,
        }
    }

    /// Adds a former name.
    #[must_use]
    pub fn alias(mut self, name: &str) -> Self {
        self.aliases.push(name.to_owned());
        self
    }

    /// Sets the place of an unnamed field in its declaration.
    #[must_use]
    pub fn declared_at(self, position: usize) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Sets the default.
    #[must_use]
    pub fn filled_by(self, fill: fn(&mut Writer<'_>) -> Result<()>) -> Self {
        Self { defaulted: true, fill: Some(fill), ..self }
    }

    /// Names the function that gives the default.
    #[must_use]
    pub fn default_function(self, name: &str) -> Self {
        Self { default_function: Some(name.to_owned()), ..self }
    }

    /// Whether it is named by its position.
    pub fn is_positional(&self) -> bool {
        self.name.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Whether a message that was written without it can be read.
    pub fn is_optional(&self) -> bool {
        // Unnamed fields are matched by position. A new `Option` inserted before another would take that one's data
        // unnoticed, so an unnamed `Option` is optional only with `#[codec(default)]`.
        self.defaulted || (matches!(self.shape, Shape::Option(_)) && !self.is_positional())
    }

    /// The step that leads to it in a path, such as `.age` or `::Circle.radius`.
    pub fn step(&self, variant: Option<&Variant>) -> String {
        match variant {
            Some(variant) => format!("::{}.{}", variant.name, self.name),
            None => format!(".{}", self.name),
        }
    }
}

impl Variant {
    /// A variant from its parts.
    pub fn new(name: &str, aliases: &[&str], other: bool, fields: Vec<Field>) -> Self {
        Self {
            name: name.to_owned(),
            aliases: aliases.iter().map(|alias| (*alias).to_owned()).collect(),
            identities: Vec::new(),
            other,
            discriminant: None,
            fields,
        }
    }

    /// Sets the discriminant.
    #[must_use]
    pub fn with_discriminant(self, value: &dyn fmt::Display) -> Self {
        Self { discriminant: Some(value.to_string()), ..self }
    }
}
