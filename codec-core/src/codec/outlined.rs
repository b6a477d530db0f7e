//! The entry points that gain nothing from being inlined.
//!
//! The compiler puts the instances of each module's functions into one unit, together with a copy of every inlined codec
//! that they call. With one module for each direction, a user's codecs are compiled once, in two units side by side.

pub(super) mod writing {
    use std::any::Any;

    use crate::schema::downcast;
    use crate::{Codec, Result, Writer, encode_into};

    #[inline(never)]
    pub fn to_vec<T: Codec + ?Sized>(value: &T) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        encode_into(value, &mut body)?;
        Ok(body)
    }

    #[inline(never)]
    pub fn erased<T: Codec + 'static>(value: &dyn Any, out: &mut Writer<'_>) -> Result<()> {
        downcast::<T>(value)?.write(out)
    }
}

pub(super) mod reading {
    use std::any::Any;

    use crate::codec::body::read_body;
    use crate::wire::{Rules, Source};
    use crate::{Decode, Limits, Result};

    #[inline(never)]
    pub fn from_slice<'de, T: Decode<'de>>(body: &'de [u8]) -> Result<T> {
        read_body(body, body, Rules::bare(Limits::new()))
    }

    #[inline(never)]
    pub fn erased<T: Decode<'static> + Send + 'static>(input: &mut Source<'static, '_>) -> Result<Box<dyn Any + Send>> {
        Ok(T::read_box(input)?)
    }
}
