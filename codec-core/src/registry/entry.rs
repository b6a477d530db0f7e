//! One Rust type as a registry sees it.

use std::any::TypeId;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use crate::codec::Describe;
use crate::names::interned;
use crate::schema::{Dynamic, ErasedOps, Header, OpaqueKind, Schema};

/// A Rust type, its schema in one registry, and how to handle it without naming it.
pub struct Entry {
    /// The name of its shape.
    pub name: &'static str,
    /// Its schema.
    pub schema: Schema,
    /// What its messages start with.
    pub header: Header,
    /// Missing for a type that was met in a typed call and never registered.
    pub ops: Option<ErasedOps>,
    /// Whether the user registered it, directly or as part of another.
    pub registered: bool,
    pub(super) rust: TypeId,
    pub(super) id: ReaderId,
    /// Missing for a named type that was only met inside another.
    pub(super) describe: Option<Describe>,
    /// Whether the type's own `Codec` is known to write this schema. A built-in one obeys no override.
    pub(super) is_vetted: AtomicBool,
    /// Whether it reaches a hand-written or fallback body. If not, no override can apply inside it.
    pub(super) has_opaque: bool,
    /// Whether a body can hold a `Value`, and so a message of any other schema. A hand-written one always can.
    pub may_hold_values: bool,
    pub(super) header_bytes: [u8; Header::LENGTH],
    /// Whether its messages may be handed out: the schema store has its text, or there is no store.
    pub(super) is_published: AtomicBool,
    pub(super) schema_text: OnceLock<Arc<str>>,
    pub(super) shared_schema: OnceLock<Arc<Schema>>,
}

/// Tells the entries of one registry apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReaderId {
    Rust(TypeId),
    /// The type is in another language.
    Untyped(Header),
}

impl Hash for ReaderId {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Rust(rust) => rust.hash(state),
            Self::Untyped(header) => header.hash(state),
        }
    }
}

impl Entry {
    pub(super) fn new(
        rust: TypeId,
        describe: Option<Describe>,
        schema: Schema,
        ops: Option<ErasedOps>,
        registered: bool,
    ) -> Self {
        let name = interned(&schema.root.to_string());
        let header = schema.header();
        let has_opaque = schema.definitions().any(|definition| definition.opaque().is_some());
        Self {
            name,
            is_vetted: schema.root_definition().is_none_or(|definition| definition.opaque().is_none()).into(),
            has_opaque,
            may_hold_values: has_opaque || schema.definitions().any(|definition| definition.is_value()),
            schema,
            header,
            ops,
            registered,
            rust,
            id: ReaderId::Rust(rust),
            describe,
            header_bytes: header.to_bytes(),
            is_published: false.into(),
            schema_text: OnceLock::new(),
            shared_schema: OnceLock::new(),
        }
    }

    #[inline]
    pub(super) fn dynamic(&self) -> Option<&Dynamic> {
        match &self.ops {
            Some(ErasedOps::Dynamic(dynamic)) => Some(dynamic),
            Some(ErasedOps::Recode(_)) | None => None,
        }
    }
}

/// How a type gets onto the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// By tuplewire's own codecs for standard types, as for `Vec<Person>`.
    BuiltIn,
    /// Field by field, by `#[derive(Codec)]`.
    Derived,
    /// By a [`CodecFor`](crate::CodecFor).
    HandWritten,
    /// By serde.
    Fallback,
}

/// A type in a registry. It displays as one line, or with `{:#}` as its whole schema.
#[derive(Clone)]
pub struct TypeInfo {
    pub(super) name: &'static str,
    pub(super) header: Header,
    pub(super) schema: Schema,
}

impl TypeInfo {
    pub(super) fn new(schema: Schema) -> Self {
        Self { name: interned(&schema.root.to_string()), header: schema.header(), schema }
    }

    /// Its name, with any type arguments.
    pub fn name(&self) -> &str {
        self.name
    }

    /// Its type ID.
    pub fn id(&self) -> u32 {
        self.header.id
    }

    /// A 40-bit hash of its schema and of the schemas nested in it.
    pub fn fingerprint(&self) -> u64 {
        self.header.fingerprint
    }

    /// How it gets onto the wire.
    pub fn encoding(&self) -> Encoding {
        let definition = self.schema.root_definition().filter(|definition| definition.is_user_type);
        match definition.map(|definition| definition.opaque().map(|opaque| opaque.kind)) {
            None => Encoding::BuiltIn,
            Some(None) => Encoding::Derived,
            Some(Some(OpaqueKind::HandWritten { .. })) => Encoding::HandWritten,
            Some(Some(OpaqueKind::Fallback)) => Encoding::Fallback,
        }
    }
}

impl fmt::Display for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() { write!(f, "{}", self.schema) } else { write!(f, "{} ({})", self.name, self.header) }
    }
}

impl fmt::Debug for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
