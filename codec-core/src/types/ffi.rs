//! The strings of C, which travel as bytes, and of the operating system, which travel as text.

use std::ffi::{CStr, CString, OsStr, OsString};

use super::named::unencodable;
use super::twin::{refuse, twin_codec};
use crate::codec::Describer;
use crate::schema::Shape;
use crate::wire::{Source, Writer};
use crate::{Codec, Result};

impl Codec for CStr {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        CString::describe(describer)
    }

    #[inline]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        self.to_bytes().write_wire(out)
    }
}

twin_codec! {
    for CString as [u8],
    write: |string, out| string.as_c_str().write_wire(out),
    read: |input| read_c_string(input),
}

fn read_c_string(input: &mut Source<'_, '_>) -> Result<CString> {
    let at = input.rest;
    let length = input.count::<u8>()?;
    CString::new(input.take(length)?).or_else(|nul| {
        let index = nul.nul_position();
        let reason = format_args!("a `CString` cannot hold the NUL at index {index}; read it as a `Vec<u8>`");
        refuse(at, reason, |number| CString::new(number.to_string()).ok())
    })
}

impl Codec for OsStr {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        OsString::describe(describer)
    }

    /// What is not UTF-8 has a form of its own on each platform, which another could not read.
    #[inline]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        let not_text = || unencodable("an `OsStr` that is not UTF-8 has no encoding; send its bytes instead");
        self.to_str().ok_or_else(not_text)?.write_wire(out)
    }
}

twin_codec! {
    for OsString as str,
    write: |string, out| string.as_os_str().write_wire(out),
    read: |input| input.owned_text().map(Self::from),
}
