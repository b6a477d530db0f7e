//! The error for a value that the proof refuses: the field, the cause, and a fix that works for that value.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tuplewire_core::{Error, ErrorKind};

use super::compare::Sent;
use super::difference::Difference;
use super::path::path_to;
use super::postcard_gaps::first_gap;
use super::trial::{Mismatch, try_format};
use crate::failure::Failure;
use crate::format::Format;
use crate::walk::Node;

const USE_CBOR: &str = "use `#[codec(serde(self_describing))]`, `fallback!(T, self_describing)` or the codec \
                        `SelfDescribing`, which carries this value";
const USE_POSTCARD: &str = "use `#[codec(serde)]`, `fallback!(T)` or the codec `Serde`, which carries this value";
const DERIVE_OR_WRITE: &str = "if the type is yours, derive `Codec` for it in place of the fallback; else write a \
                               `CodecFor` by hand, and select it with `#[codec(with = ..)]` or `register_with`";
const WRITE: &str = "write a `CodecFor` by hand, and select it with `#[codec(with = ..)]` or `register_with`";

/// The failure's own error, with the path to its place in `root`.
#[cold]
pub fn at_its_place<T: Serialize>(root: &Node<'_, T>, failure: Failure) -> Error {
    let path = path_to(root, &failure.positions());
    with_path(failure.into_error(), &path)
}

/// Adds each step by itself, so that the error can shorten a long path.
fn with_path(mut error: Error, mut path: &str) -> Error {
    while !path.is_empty() {
        let (outer, step) = path.split_at(path.rfind(['.', '[']).unwrap_or(0));
        error = error.within(step.to_owned());
        path = outer;
    }
    error
}

#[cold]
pub fn explain<T: Serialize + DeserializeOwned>(sent: &Sent<'_, T>, format: Format, mismatch: Mismatch) -> Error {
    let root = Node::new(sent.value, sent.budget);
    // Where postcard has a gap, it reads other bytes than were meant, and may well find a limit in them.
    let gap = if format == Format::Postcard { first_gap(&root) } else { None };
    let mismatch = match mismatch {
        Mismatch::Unwritable(failure) | Mismatch::Unreadable(failure) if failure.is_limit() && gap.is_none() => {
            return at_its_place(&root, failure);
        }
        mismatch => mismatch,
    };
    let (cause, fix) = match format {
        Format::Cbor if try_format(sent, Format::Postcard).is_ok() => (cause(&root, mismatch), USE_POSTCARD),
        Format::Cbor => without_a_format(&root, mismatch),
        Format::Postcard => match try_format(sent, Format::Cbor) {
            Ok(_) => (postcard_cause(&root, mismatch, gap), USE_CBOR),
            // What no format carries is the cause to mend, and postcard may have stopped short of it.
            Err(deeper @ Mismatch::Differs { .. }) if !matches!(mismatch, Mismatch::Differs { .. }) => {
                without_a_format(&root, deeper)
            }
            Err(_) => {
                let fix = fix_without_a_format(&mismatch);
                (postcard_cause(&root, mismatch, gap), fix)
            }
        },
    };
    let message = format_args!("the serde fallback would not deliver this value equal: {}; {fix}", cause.what);
    with_path(Error::new(ErrorKind::Fallback, message), &cause.path)
}

fn without_a_format<T: Serialize>(root: &Node<'_, T>, mismatch: Mismatch) -> (Difference, &'static str) {
    let fix = fix_without_a_format(&mismatch);
    (cause(root, mismatch), fix)
}

/// The derive ignores serde's attributes, but it too refuses such a value as an address with a scope.
fn fix_without_a_format(mismatch: &Mismatch) -> &'static str {
    match mismatch {
        Mismatch::Differs { was_buffered: false, .. } => WRITE,
        _ => DERIVE_OR_WRITE,
    }
}

fn postcard_cause<T: Serialize>(root: &Node<'_, T>, mismatch: Mismatch, gap: Option<Difference>) -> Difference {
    let seen = cause(root, mismatch);
    match gap {
        Some(gap) => Difference { path: gap.path, what: format!("{}, so {}", gap.what, seen.what) },
        None => seen,
    }
}

fn cause<T: Serialize>(root: &Node<'_, T>, mismatch: Mismatch) -> Difference {
    let (failure, what) = match mismatch {
        Mismatch::Differs { difference, .. } => return difference,
        Mismatch::Unwritable(failure) => (failure, "it cannot be written"),
        Mismatch::Unreadable(failure) => (failure, "its bytes cannot be read back"),
    };
    let mut why = failure.to_string();
    if why == postcard::Error::WontImplement.to_string() {
        why = "the type asks what kind of value comes next, as `untagged` and `tag` do, and postcard does not \
               record that"
            .to_owned();
    }
    Difference { path: path_to(root, &failure.positions()), what: format!("{what} ({why})") }
}
