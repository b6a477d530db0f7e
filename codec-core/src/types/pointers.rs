//! References, smart pointers and wrappers, all of which travel as what they hold.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::marker::PhantomData;
use std::num::{Saturating, Wrapping};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::codec::Describer;
use crate::schema::Shape;
use crate::stack::{ensure_stack, with_room_for};
use crate::wire::{Flat, FlatSource, Room, Source, Writer};
use crate::{Codec, Decode, Error, ErrorKind, Result, Value};

macro_rules! travels_as_content {
    ($([$($bounds:tt)*] $wrapper:ty, |$this:ident, $out:ident| $write:expr $(, $value:expr)?;)*) => {$(
        impl<T: Codec + $($bounds)*> Codec for $wrapper {
            const EMPTY: bool = T::EMPTY;

            fn describe(describer: &mut Describer<'_>) -> Shape {
                // The first release could read a path only as a `PathBuf` or a `Cow`.
                if typeid::of::<T>() == typeid::of::<Path>() {
                    describer.newcomer();
                }
                describer.of::<T>()
            }

            #[inline(always)]
            fn write_wire(&self, $out: &mut Writer<'_>) -> Result<()> {
                let $this = self;
                $write
            }

            $(#[inline(always)]
            fn as_dynamic_value($this: &Self) -> Option<&Value> {
                $value
            })?
        }
    )*};
}

travels_as_content! {
    [?Sized] &T, |this, out| T::write_wire(this, out), T::as_dynamic_value(this);
    [?Sized] &mut T, |this, out| T::write_wire(this, out), T::as_dynamic_value(this);
    [?Sized] Box<T>, |this, out| write_boxed::<T>(this, 0, out), T::as_dynamic_value(this);
    [?Sized] Rc<T>, |this, out| write_boxed::<T>(this, COUNTERS, out), T::as_dynamic_value(this);
    [?Sized] Arc<T>, |this, out| write_boxed::<T>(this, COUNTERS, out), T::as_dynamic_value(this);
    [Copy] Cell<T>, |this, out| this.get().write_wire(out);
    [?Sized] RefCell<T>, |this, out| this.try_borrow().map_err(|busy| Error::new(ErrorKind::Invalid, busy))?.write_wire(out);
    [] Reverse<T>, |this, out| this.0.write_wire(out);
    [] Wrapping<T>, |this, out| this.0.write_wire(out);
    [] Saturating<T>, |this, out| this.0.write_wire(out);
}

/// What a shared pointer allocates beside its content.
pub(crate) const COUNTERS: usize = 2 * size_of::<usize>();

/// Charges the box as its reader will. A slice or string, behind a wide pointer, pays for its own content.
#[inline(always)]
fn write_boxed<T: Codec + ?Sized>(content: &T, overhead: usize, out: &mut Writer<'_>) -> Result<()> {
    let is_wide = size_of::<&T>() != size_of::<usize>();
    out.budget.charge(1, overhead + if is_wide { 0 } else { size_of_val(content) })?;
    ensure_stack(0)?;
    content.write_wire(out)
}

impl<'de, T: Decode<'de>> Decode<'de> for Box<T> {
    #[inline]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        input.budget.charge(1, size_of::<T>())?;
        T::read_box(input)
    }

    #[inline]
    fn read_into(&mut self, input: &mut Source<'de, '_>) -> Result<()> {
        input.budget.charge(1, size_of::<T>())?;
        // A large content takes the way that keeps it off the stack.
        if const { size_of::<T>() > SMALL_CONTENT } {
            return T::read_box(input).map(|content| *self = content);
        }
        with_room_for::<T, _>(|| T::read_into(self, input))
    }
}

/// A larger content is read into a box and moved from there, which costs less than its copies on the stack.
const SMALL_CONTENT: usize = 4096;

macro_rules! decode_shared {
    ($($pointer:ident)*) => {$(
        impl<'de, T: Decode<'de>> Decode<'de> for $pointer<T> {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                input.budget.charge(1, COUNTERS + size_of::<T>())?;
                if const { size_of::<T>() > SMALL_CONTENT } {
                    return T::read_box(input).map(Self::from);
                }
                with_room_for::<T, _>(|| T::read(input).map(Self::new))
            }
        }
    )*};
}
decode_shared!(Rc Arc);

macro_rules! decode_from_owned {
    ($pointer:ident, $overhead:expr, $($content:ty: $owned:ty),*) => {$(
        impl<'de> Decode<'de> for $pointer<$content> {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                input.budget.charge(1, $overhead)?;
                <$owned>::read(input).map(Self::from)
            }
        }
    )*};
}

macro_rules! decode_wide_pointers {
    ($($pointer:ident: $overhead:expr),*) => {$(
        impl<'de, T: Decode<'de>> Decode<'de> for $pointer<[T]> {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                input.budget.charge(1, $overhead)?;
                Vec::read(input).map(Self::from)
            }
        }

        impl<'de> Decode<'de> for $pointer<str> {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                input.budget.charge(1, $overhead)?;
                input.text().map(Self::from)
            }
        }

        decode_from_owned!($pointer, $overhead, Path: PathBuf, CStr: CString, OsStr: OsString);
    )*};
}
decode_wide_pointers!(Box: 0, Rc: COUNTERS, Arc: COUNTERS);

macro_rules! decode_wrappers {
    ($([$($bounds:tt)*] $wrapper:ty, $wrap:expr;)*) => {$(
        impl<'de, T: Decode<'de> + $($bounds)*> Decode<'de> for $wrapper {
            #[inline(always)]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                T::read(input).map($wrap)
            }
        }
    )*};
}

decode_wrappers! {
    [Copy] Cell<T>, Cell::new;
    [] RefCell<T>, RefCell::new;
    [] Reverse<T>, Reverse;
    [] Wrapping<T>, Wrapping;
    [] Saturating<T>, Saturating;
}

impl<T: ?Sized> Codec for PhantomData<T> {
    const EMPTY: bool = true;
    const FLAT: Flat = Flat::of(0);

    fn describe(describer: &mut Describer<'_>) -> Shape {
        describer.of::<()>()
    }

    #[inline(always)]
    fn write_wire(&self, _: &mut Writer<'_>) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn write_flat(&self, _: &mut Room<'_>) {}
}

impl<'de, T: ?Sized> Decode<'de> for PhantomData<T> {
    #[inline(always)]
    fn read(_: &mut Source<'de, '_>) -> Result<Self> {
        Ok(PhantomData)
    }

    #[inline(always)]
    fn read_flat(_: &mut FlatSource<'_>) -> Self {
        PhantomData
    }
}
