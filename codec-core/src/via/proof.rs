//! Shows, under the check, that an adapter gives a value back.

use std::fmt;

use super::Via;
use crate::codec::{Comparers, trial};
use crate::error::Cause;
use crate::wire::{Rules, Source, Writer};
use crate::{Error, ErrorKind, Result};

/// Writes a field or a type by its adapter. Under the check, it also reads the value back and compares.
#[inline]
pub fn write_via<T, A: Via<T>>(value: &T, out: &mut Writer<'_>, comparers: Comparers<T>) -> Result<()> {
    let start = out.written();
    A::write(value, out)?;
    if !trial::is_running() {
        return Ok(());
    }
    out.outlined(|out| {
        let rules = out.rules;
        prove(value, &out.written_mut()[start..], rules, A::read, comparers)
    })
}

#[cold]
fn prove<T>(
    sent: &T,
    body: &[u8],
    rules: Rules<'_>,
    read: fn(&mut Source<'_, '_>) -> Result<T>,
    Comparers { equal, debug }: Comparers<T>,
) -> Result<()> {
    let show =
        |value: &T| debug.map_or_else(|| "a value".to_owned(), |debug| fmt::from_fn(|f| debug(value, f)).to_string());
    let fault = |what| Error::new(ErrorKind::Invalid, format_args!("{} {what}", show(sent))).caused_by(Cause::Changed);
    let arrived = match trial::paused(|| Source::new(body, rules).whole(read)) {
        Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
        Err(error) => return Err(fault(format!("is written, and cannot be read back ({error})"))),
        Ok(arrived) => arrived,
    };
    // A NaN is unequal to itself, and then the text decides. That is sorted because of hash containers.
    let is_same = match equal.filter(|equal| equal(sent, sent)) {
        Some(equal) => equal(sent, &arrived),
        None => sorted(show(sent)) == sorted(show(&arrived)),
    };
    if is_same { Ok(()) } else { Err(fault(format!("arrives as {}", show(&arrived)))) }
}

fn sorted(text: String) -> Vec<u8> {
    let mut bytes = text.into_bytes();
    bytes.sort_unstable();
    bytes
}

/// Reads and writes a `T` without its adapter. Each gives `None` if it cannot.
pub type OwnCodec<T> = (fn(&mut Source<'_, '_>) -> Option<T>, fn(&T, &mut Writer<'_>) -> Option<()>);

/// The work of [`OwnValues::round_trip`](crate::codec::OwnValues::round_trip).
pub fn round_trip<T, A: Via<T>>(
    input: &mut Source<'_, '_>,
    out: &mut Writer<'_>,
    (read, write): OwnCodec<T>,
) -> Option<Result<bool>> {
    let (sent, rules) = (read(input)?, input.rules);
    let stand_in = |value: &T| {
        let mut body = Vec::new();
        Writer::append(&mut body, rules, |out| A::write(value, out)).map(|()| body)
    };
    let outcome = trial::paused(|| {
        let body = stand_in(&sent)?;
        let arrived = Source::new(&body, rules).whole(A::read)?;
        Ok((stand_in(&arrived)? == body, arrived))
    });
    if let Ok((_, arrived)) = &outcome {
        write(&sent, out)?;
        write(arrived, out)?;
    }
    Some(outcome.map(|(has_same_stand_in, _)| has_same_stand_in))
}
