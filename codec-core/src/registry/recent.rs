//! Spares a run of records of one type the search for that type.

use std::any::TypeId;

use super::Registry;
use crate::codec::body::{read_body, write_body};
use crate::schema::Header;
use crate::wire::Rules;
use crate::{Codec, Decode, Result};

/// The last type that one registry was asked for, if that type holds no `Value` and no opaque body.
#[derive(Clone, Copy)]
pub struct RecentType {
    rust: TypeId,
    header: Header,
}

impl Default for RecentType {
    /// No codec has this type, so nothing matches it.
    fn default() -> Self {
        Self { rust: TypeId::of::<Self>(), header: Header::new(0, 0) }
    }
}

impl RecentType {
    /// It matches nothing if `T` is not registered, or needs more than the registry's limits.
    pub fn of<T: Codec + ?Sized>(registry: &Registry) -> Self {
        let entry = registry.entry::<T>().ok().filter(|entry| !entry.may_hold_values);
        entry.map_or_else(Self::default, |entry| Self { rust: typeid::of::<T>(), header: entry.header })
    }

    /// Whether it is `T`.
    #[inline(always)]
    pub fn is<T: ?Sized>(&self) -> bool {
        self.rust == typeid::of::<T>()
    }

    /// The header of its current version.
    #[inline(always)]
    pub fn header(&self) -> Header {
        self.header
    }

    /// Appends the body of a value of such a type.
    ///
    /// # Errors
    /// As [`Registry::encode`].
    #[inline(always)]
    pub fn write<T: Codec + ?Sized>(registry: &Registry, value: &T, buffer: &mut Vec<u8>) -> Result<()> {
        write_body(value, buffer, Rules { overridden: false, ..registry.rules() })
    }

    /// Reads a body of the current version of such a type.
    ///
    /// # Errors
    /// As [`Registry::decode`].
    #[inline(always)]
    pub fn read<'de, T: Decode<'de>>(registry: &Registry, body: &'de [u8]) -> Result<T> {
        read_body(body, body, Rules { overridden: false, ..registry.rules() })
    }
}
