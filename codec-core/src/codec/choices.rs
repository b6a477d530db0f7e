//! The codecs and names that a registry has chosen in place of the types' own.

use std::any::{Any, TypeId, type_name};
use std::collections::HashMap;

use super::custom::Erased;
use super::{CodecFor, Comparers, read_with, write_compared};
use crate::Result;
use crate::schema::{Dynamic, ErasedOps, downcast};
use crate::wire::{ErasedCodec, Override, Source, Writer};

/// What changes a type's schema from one registry to another.
#[derive(Default)]
pub(crate) struct Choices {
    pub codecs: HashMap<TypeId, ChosenCodec>,
    pub names: HashMap<TypeId, String>,
    /// Those of `names` that also go into the name of a field's codec, since two such names would clash.
    pub field_names: HashMap<TypeId, String>,
}

/// A codec that a registry uses for a type in place of its own.
#[derive(Clone)]
pub(crate) struct ChosenCodec {
    /// The Rust name of the type.
    pub rust_name: &'static str,
    /// The file and line of the choice.
    pub site: String,
    pub codec: Erased,
    pub ops: ErasedOps,
    pub on_wire: Override,
}

impl ChosenCodec {
    pub fn new<T: Send + 'static, C: CodecFor<T>>(site: String, comparers: Comparers<T>) -> Self {
        let dynamic = Dynamic {
            write: |value, out| out.by_override(value).expect("a registry's policy has all its chosen codecs"),
            read: |input| Ok(Box::new(read_with::<T, C>(input)?)),
        };
        let typed = Typed { write: write_compared::<T, C>, read: read_with::<T, C>, comparers };
        Self {
            rust_name: type_name::<T>(),
            site,
            codec: Erased::of::<T, C>(),
            ops: ErasedOps::Dynamic(dynamic),
            on_wire: Override::new::<T>(typed),
        }
    }

    pub fn rust(&self) -> TypeId {
        self.on_wire.rust()
    }
}

struct Typed<T> {
    write: fn(&T, &mut Writer<'_>, Comparers<T>) -> Result<()>,
    read: fn(&mut Source<'_, '_>) -> Result<T>,
    comparers: Comparers<T>,
}

impl<T: 'static> ErasedCodec for Typed<T> {
    fn write(&self, value: &dyn Any, out: &mut Writer<'_>) -> Result<()> {
        (self.write)(downcast(value)?, out, self.comparers)
    }

    fn read(&self, input: &mut Source<'_, '_>, slot: &mut dyn Any) {
        if let Some(slot) = slot.downcast_mut::<Option<Result<T>>>() {
            *slot = Some((self.read)(input));
        }
    }
}
