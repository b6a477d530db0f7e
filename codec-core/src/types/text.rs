//! Strings and characters.

use std::borrow::Cow;

use crate::codec::{Describer, replace};
use crate::schema::Shape;
use crate::wire::{Source, Writer};
use crate::{Codec, Decode, Result};

impl Codec for str {
    fn describe(_: &mut Describer<'_>) -> Shape {
        Shape::Text
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.blob(self.as_bytes())
    }
}

impl Codec for String {
    fn describe(_: &mut Describer<'_>) -> Shape {
        Shape::Text
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.blob(self.as_bytes())
    }
}

impl<'de> Decode<'de> for String {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        input.owned_text()
    }

    #[inline(always)]
    fn read_into(&mut self, input: &mut Source<'de, '_>) -> Result<()> {
        input.text_into(self)
    }
}

impl<'de: 'a, 'a> Decode<'de> for &'a str {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        input.borrowed_text()
    }
}

impl<B: Codec + ToOwned + ?Sized> Codec for Cow<'_, B> {
    const EMPTY: bool = B::EMPTY;

    fn describe(describer: &mut Describer<'_>) -> Shape {
        describer.of::<B>()
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        (**self).write_wire(out)
    }
}

/// Always owned, so that a `Cow<'static, str>` field can be decoded from any input.
impl<'de, B: Codec + ToOwned<Owned: Decode<'de>> + ?Sized> Decode<'de> for Cow<'_, B> {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        B::Owned::read(input).map(Cow::Owned)
    }

    #[inline]
    fn read_into(&mut self, input: &mut Source<'de, '_>) -> Result<()> {
        match self {
            Cow::Owned(owned) => owned.read_into(input),
            Cow::Borrowed(_) => replace(self, input),
        }
    }
}

impl Codec for char {
    fn describe(_: &mut Describer<'_>) -> Shape {
        Shape::Char
    }

    #[inline]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.blob(self.encode_utf8(&mut [0; 4]).as_bytes())
    }
}

impl<'de> Decode<'de> for char {
    #[inline]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        input.character()
    }
}
