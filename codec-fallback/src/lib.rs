//! The serde fallback of tuplewire. Depend on the `tuplewire` crate, which re-exports it.

mod format;
mod limited;
mod told;
mod tracer;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tuplewire_core::internal::{Budget, Telling, Way, read_rest, write_budget, write_raw};
use tuplewire_core::{CodecFor, Error, ErrorKind, Limits, Reader, Result, Writer};

use crate::format::Format;
use crate::tracer::trace;

/// The codec behind `#[codec(serde)]`: any serde type, as postcard.
///
/// The sender reads its own bytes back, and fails unless both values tell serde the same.
#[derive(Debug)]
pub enum Serde {}

/// The codec behind `#[codec(serde(self_describing))]`: as [`Serde`], but as CBOR.
///
/// It is larger and slower, and carries `flatten`, `untagged`, `tag` and `skip_serializing_if`.
#[derive(Debug)]
pub enum SelfDescribing {}

macro_rules! fallback_codec {
    ($codec:ident, $format:expr) => {
        impl<T: Serialize + DeserializeOwned> CodecFor<T> for $codec {
            const WAY: Way = Way::Fallback;
            const NAME: Option<&'static str> = Some(stringify!($codec));

            fn encode(value: &T, out: &mut Writer<'_>) -> Result<()> {
                write_proven($format, value, out)
            }

            fn decode(input: &mut Reader<'_>) -> Result<T> {
                let (payload, budget) = read_rest(input);
                $format.read(payload, budget)
            }

            fn tell(value: &T) -> Option<Telling> {
                let (told, mut content) = (trace(value, Budget::of(Limits::new())).ok()?, Vec::new());
                told.spell(&mut content);
                Some(Telling { layout: told.layout(), content })
            }
        }
    };
}

fallback_codec!(Serde, Format::Postcard);
fallback_codec!(SelfDescribing, Format::Cbor);

fn write_proven<T: Serialize + DeserializeOwned>(format: Format, value: &T, out: &mut Writer<'_>) -> Result<()> {
    let budget = write_budget(out);
    let before = *budget;
    // First, because it is the only one of the passes over `value` that minds the depth.
    let sent = trace(value, before)?;
    let payload = format.write(value).map_err(|why| refusal(format, &format!("it cannot be written ({why})")))?;
    let arrived = format.read::<T>(&payload, budget).map_err(|error| match error.kind() {
        ErrorKind::Limit => error,
        _ => refusal(format, &format!("its bytes cannot be read back ({error})")),
    })?;
    match sent.difference(&trace(&arrived, before)?) {
        None => write_raw(out, &payload),
        Some((path, difference)) => Err(refusal(format, &difference).within(path)),
    }
}

fn refusal(format: Format, why: &str) -> Error {
    let fix = match format {
        Format::Postcard => {
            "use `#[codec(serde(self_describing))]` or `fallback!(T, self_describing)`, which carry `flatten`, \
             `untagged`, `tag` and skipped fields and variants, or derive `Codec`"
        }
        Format::Cbor => "derive `Codec`, or write a codec by hand",
    };
    Error::new(ErrorKind::Fallback, format_args!("the serde fallback would not deliver this value equal: {why}; {fix}"))
}
