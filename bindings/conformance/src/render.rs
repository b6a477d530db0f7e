//! What a driver must print for a value: JSON that says what the value is, and owes nothing to its bytes.
//!
//! A number is its digits, a float its bits, and text and bytes are hex. A built-in type is given by the accessors of its
//! real Rust type.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use chrono::{Datelike, Timelike};
use serde_json::{Value as Json, json};
use tuplewire::DecodeOwned;
use tuplewire_core::internal::{Body, Datum, Field, Schema, Shape};

const BILLION: i128 = 1_000_000_000;

/// With `--exact-times`, these are records of their fields.
const NEARLY_EXACT: &str = "std.SystemTime chrono.NaiveTime chrono.NaiveDateTime chrono.DateTimeUtc chrono.DateTimeOffset \
    chrono.FixedOffset jiff.SignedDuration time.Duration time.UtcOffset time.OffsetDateTime";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Java { exact_times: bool },
    PythonClasses,
    PythonPlain,
}

pub struct Renderer<'a> {
    schema: &'a Schema,
    style: Style,
    /// Whether it has met a time that `java.time` lacks.
    pub is_beyond_java: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(schema: &'a Schema, style: Style) -> Self {
        Self { schema, style, is_beyond_java: false }
    }

    pub fn value(&mut self, datum: &Datum, shape: &Shape) -> Json {
        match (datum, shape) {
            (_, Shape::Named(name)) => self.built_in(datum, shape, name).unwrap_or_else(|| self.named(datum, name)),
            (Datum::Bool(flag), _) => json!(flag),
            (Datum::Unsigned(number), _) => digits(number),
            (Datum::Signed(number), _) => digits(number),
            (Datum::F32(bits), _) => float(f32::from_bits(*bits).into()),
            (Datum::F64(bits), _) => float(f64::from_bits(*bits)),
            (Datum::Text(it), _) => text(it),
            (Datum::Bytes(it), _) => bytes(it),
            (Datum::Option(None), _) => Json::Null,
            (Datum::Option(Some(item)), Shape::Option(shape)) => match self.value(item, shape) {
                inner if inner.is_null() || inner.get("some").is_some() => json!({ "some": inner }),
                inner => inner,
            },
            (Datum::Items(items), Shape::Array(item, _)) if **item == Shape::BYTE => {
                bytes(&items.iter().map(|it| it.summary().parse().unwrap()).collect::<Vec<u8>>())
            }
            (Datum::Map(pairs), Shape::Map(key, value)) => {
                pairs.iter().map(|(k, v)| json!([self.value(k, key), self.value(v, value)])).collect()
            }
            (_, Shape::Set(_)) => json!({ "set": self.parts(datum, shape) }),
            _ => self.parts(datum, shape).into(),
        }
    }

    fn parts(&mut self, datum: &Datum, shape: &Shape) -> Vec<Json> {
        datum.parts().zip(datum.part_shapes(self.schema, shape)).map(|(part, shape)| self.value(part, shape)).collect()
    }

    fn named(&mut self, datum: &Datum, name: &str) -> Json {
        let is_plain = self.style == Style::PythonPlain;
        let parts = self.parts(datum, &Shape::Named(name.to_owned()));
        match (datum, self.schema.definition(name).body()) {
            (Datum::Opaque(version, payload), _) => {
                let fields = version.iter().map(|it| ("version", digits(it))).chain([("payload", bytes(payload))]);
                fields.map(|(name, value)| if is_plain { json!([text(name), value]) } else { value }).collect()
            }
            (Datum::Variant(index, _), Body::Enum(variants)) if is_plain => match &variants[*index] {
                variant if variant.fields.is_empty() => text(&variant.name),
                variant => json!([[text(&variant.name), plain(&variant.fields, parts)]]),
            },
            (Datum::Variant(index, _), _) => json!({ "variant": index, "fields": parts }),
            (_, Body::Struct(fields)) if is_plain => plain(fields, parts),
            _ => parts.into(),
        }
    }

    /// `None` if the language has it as its fields.
    fn built_in(&mut self, datum: &Datum, shape: &Shape, name: &str) -> Option<Json> {
        let is_java = matches!(self.style, Style::Java { .. });
        let is_exact =
            self.style == Style::Java { exact_times: true } && NEARLY_EXACT.split_whitespace().any(|it| it == name);
        if is_exact || self.schema.definition(name).is_user_type {
            return None;
        }
        let body = || datum.encode(&self.schema.part(shape)).unwrap();
        Some(match name {
            "uuid.Uuid" => json!(real::<uuid::Uuid>(&body()).to_string()),
            "rust_decimal.Decimal" => json!(real::<rust_decimal::Decimal>(&body()).to_string()),
            "std.Ipv4Addr" => bytes(&real::<Ipv4Addr>(&body()).octets()),
            "std.Ipv6Addr" => bytes(&real::<Ipv6Addr>(&body()).octets()),
            "std.IpAddr" => match real(&body()) {
                IpAddr::V4(address) => bytes(&address.octets()),
                IpAddr::V6(address) => bytes(&address.octets()),
            },
            "std.Path" | "std.SocketAddr" | "tuplewire.Value" => self.parts(datum, shape).remove(0),
            "ipnet.IpNet" | "json.Number" | "json.Value" if !is_java => {
                self.parts(datum, shape).pop().unwrap_or(Json::Null)
            }
            "std.SocketAddrV4"
            | "std.SocketAddrV6"
            | "ipnet.Ipv4Net"
            | "ipnet.Ipv6Net"
            | "jiff.ZonedDateTime"
            | "chrono.NaiveDateTime"
            | "jiff.DateTime"
            | "time.PrimitiveDateTime" => self.parts(datum, shape).into(),
            _ if name.starts_with("time.") => self.of_time(name, &body())?,
            _ if name.starts_with("chrono.") => self.of_chrono(name, &body())?,
            _ => self.of_std_or_jiff(name, &body())?,
        })
    }

    fn of_std_or_jiff(&mut self, name: &str, body: &[u8]) -> Option<Json> {
        Some(match name {
            "std.Duration" => span(real::<std::time::Duration>(body).as_nanos() as i128),
            "std.SystemTime" => {
                let since = real::<std::time::SystemTime>(body).duration_since(std::time::UNIX_EPOCH).unwrap();
                self.is_beyond_java |= since.as_secs() > 31_556_889_864_403_199;
                span(since.as_nanos() as i128)
            }
            "jiff.Timestamp" => span(real::<jiff::Timestamp>(body).as_nanosecond()),
            "jiff.SignedDuration" => self.signed_span(real::<jiff::SignedDuration>(body).as_nanos()),
            "jiff.Date" => Some(real::<jiff::civil::Date>(body))
                .map(|it| numbers([it.year().into(), it.month().into(), it.day().into()]))?,
            "jiff.Time" => {
                let it = real::<jiff::civil::Time>(body);
                numbers([it.hour().into(), it.minute().into(), it.second().into(), it.subsec_nanosecond().into()])
            }
            _ => return None,
        })
    }

    fn of_chrono(&mut self, name: &str, body: &[u8]) -> Option<Json> {
        Some(match name {
            "chrono.NaiveDate" => Some(real::<chrono::NaiveDate>(body))
                .map(|it| numbers([it.year().into(), it.month().into(), it.day().into()]))?,
            "chrono.NaiveTime" => {
                let it = real::<chrono::NaiveTime>(body);
                numbers([it.hour().into(), it.minute().into(), it.second().into(), self.nanos(it.nanosecond())])
            }
            "chrono.DateTimeUtc" => self.instant(real(body)),
            "chrono.DateTimeOffset" => {
                let it = real::<chrono::DateTime<chrono::FixedOffset>>(body);
                json!([self.instant(it.to_utc()), self.offset(it.offset().local_minus_utc())])
            }
            "chrono.FixedOffset" => self.offset(real::<chrono::FixedOffset>(body).local_minus_utc()),
            "chrono.TimeDelta" => {
                let it = real::<chrono::TimeDelta>(body);
                span(i128::from(it.num_seconds()) * BILLION + i128::from(it.subsec_nanos()))
            }
            _ => return None,
        })
    }

    fn of_time(&mut self, name: &str, body: &[u8]) -> Option<Json> {
        Some(match name {
            "time.Date" => Some(real::<time::Date>(body))
                .map(|it| numbers([it.year().into(), u8::from(it.month()).into(), it.day().into()]))?,
            "time.Time" => {
                let it = real::<time::Time>(body);
                numbers([it.hour().into(), it.minute().into(), it.second().into(), it.nanosecond().into()])
            }
            "time.UtcDateTime" => span(real::<time::UtcDateTime>(body).unix_timestamp_nanos()),
            "time.UtcOffset" => self.offset(real::<time::UtcOffset>(body).whole_seconds()),
            "time.OffsetDateTime" => {
                let it = real::<time::OffsetDateTime>(body);
                json!([span(it.unix_timestamp_nanos()), self.offset(it.offset().whole_seconds())])
            }
            "time.Duration" => self.signed_span(real::<time::Duration>(body).whole_nanoseconds()),
            _ => return None,
        })
    }

    fn instant(&mut self, time: chrono::DateTime<chrono::Utc>) -> Json {
        numbers([time.timestamp().into(), self.nanos(time.nanosecond())])
    }

    fn nanos(&mut self, nanos: u32) -> i128 {
        self.is_beyond_java |= i128::from(nanos) >= BILLION;
        nanos.into()
    }

    fn offset(&mut self, seconds: i32) -> Json {
        self.is_beyond_java |= seconds.abs() > 18 * 3600;
        digits(seconds)
    }

    fn signed_span(&mut self, nanos: i128) -> Json {
        self.is_beyond_java |= nanos < i128::from(i64::MIN) * BILLION;
        span(nanos)
    }
}

/// A driver prints a `dict` as a list of pairs.
fn plain(fields: &[Field], mut parts: Vec<Json>) -> Json {
    match fields {
        [only] if only.is_positional() => parts.remove(0),
        [first, ..] if first.is_positional() => parts.into(),
        _ => fields.iter().zip(parts).map(|(field, part)| json!([text(&field.name), part])).collect(),
    }
}

fn real<T: DecodeOwned>(body: &[u8]) -> T {
    tuplewire::from_slice(body).unwrap()
}

fn digits(number: impl ToString) -> Json {
    json!(number.to_string())
}

fn numbers<const N: usize>(numbers: [i128; N]) -> Json {
    numbers.into_iter().map(digits).collect()
}

fn span(nanos: i128) -> Json {
    numbers([nanos.div_euclid(BILLION), nanos.rem_euclid(BILLION)])
}

/// The bytes that are written again show whether a NaN has kept its bits.
fn float(number: f64) -> Json {
    json!(if number.is_nan() { "nan".to_owned() } else { format!("f{:016x}", number.to_bits()) })
}

fn text(text: &str) -> Json {
    json!(format!("t{}", hex::encode(text)))
}

fn bytes(bytes: &[u8]) -> Json {
    json!(format!("b{}", hex::encode(bytes)))
}
