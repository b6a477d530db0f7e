//! The built-in types that Java has a class for, and the library's methods that read and write them.

use tuplewire_core::internal::{Body, Definition, Schema};
use tuplewire_json::internal::recognize;

#[derive(Clone, Copy)]
pub(super) struct Native {
    pub class: &'static str,
    /// The library's class with the methods `readNAME` and `writeNAME`.
    pub helper: &'static str,
    pub name: &'static str,
}

const TIMES: &str = "tuplewire.generated.Times";
const ADDRESSES: &str = "tuplewire.generated.Addresses";
const OTHERS: &str = "tuplewire.generated.Others";

type Row = (&'static str, &'static str, &'static str, &'static str);

/// The class holds every value of the Rust type.
const EXACT: [Row; 23] = [
    ("std.Duration", "tuplewire.core.UnsignedDuration", TIMES, "StdDuration"),
    ("chrono.NaiveDate", "java.time.LocalDate", TIMES, "ChronoDate"),
    ("chrono.TimeDelta", "java.time.Duration", TIMES, "ChronoDelta"),
    ("jiff.Timestamp", "java.time.Instant", TIMES, "JiffTimestamp"),
    ("jiff.Date", "java.time.LocalDate", TIMES, "JiffDate"),
    ("jiff.Time", "java.time.LocalTime", TIMES, "JiffTime"),
    ("jiff.DateTime", "java.time.LocalDateTime", TIMES, "JiffDateTime"),
    ("time.Date", "java.time.LocalDate", TIMES, "TimeDate"),
    ("time.Time", "java.time.LocalTime", TIMES, "TimeTime"),
    ("time.PrimitiveDateTime", "java.time.LocalDateTime", TIMES, "TimeDateTime"),
    ("time.UtcDateTime", "java.time.Instant", TIMES, "TimeUtc"),
    ("std.Ipv4Addr", "java.net.Inet4Address", ADDRESSES, "Ipv4"),
    ("std.Ipv6Addr", "java.net.Inet6Address", ADDRESSES, "Ipv6"),
    ("std.IpAddr", "java.net.InetAddress", ADDRESSES, "Ip"),
    ("std.SocketAddrV4", "java.net.InetSocketAddress", ADDRESSES, "SocketV4"),
    ("std.SocketAddrV6", "java.net.InetSocketAddress", ADDRESSES, "SocketV6"),
    ("std.SocketAddr", "java.net.InetSocketAddress", ADDRESSES, "Socket"),
    ("std.Path", "java.lang.String", OTHERS, "Path"),
    ("uuid.Uuid", "java.util.UUID", OTHERS, "Uuid"),
    ("rust_decimal.Decimal", "java.math.BigDecimal", OTHERS, "Decimal"),
    ("tuplewire.Value", "tuplewire.core.Value", OTHERS, "Value"),
    ("chrono.Weekday", "java.time.DayOfWeek", TIMES, "Weekday"),
    ("chrono.Month", "java.time.Month", TIMES, "Month"),
];

/// The class lacks leap seconds, offsets of more than 18 hours, or the very end of the range.
const NEARLY_EXACT: [Row; 10] = [
    ("std.SystemTime", "java.time.Instant", TIMES, "SystemTime"),
    ("chrono.NaiveTime", "java.time.LocalTime", TIMES, "ChronoTime"),
    ("chrono.NaiveDateTime", "java.time.LocalDateTime", TIMES, "ChronoDateTime"),
    ("chrono.DateTimeUtc", "java.time.Instant", TIMES, "ChronoUtc"),
    ("chrono.DateTimeOffset", "java.time.OffsetDateTime", TIMES, "ChronoOffsetTime"),
    ("chrono.FixedOffset", "java.time.ZoneOffset", TIMES, "ChronoOffset"),
    ("jiff.SignedDuration", "java.time.Duration", TIMES, "SignedDuration"),
    ("time.Duration", "java.time.Duration", TIMES, "SignedDuration"),
    ("time.UtcOffset", "java.time.ZoneOffset", TIMES, "TimeOffset"),
    ("time.OffsetDateTime", "java.time.OffsetDateTime", TIMES, "TimeOffsetTime"),
];

/// For a type that is declared as a record: the method of the library's `Valid` that refuses fields which make no value.
const CHECKS: [(&str, &str); 12] = [
    ("std.SystemTime", "systemTime"),
    ("chrono.NaiveTime", "chronoTime"),
    ("chrono.DateTimeUtc", "chronoUtc"),
    ("chrono.DateTimeOffset", "chronoOffsetTime"),
    ("chrono.FixedOffset", "chronoOffset"),
    ("chrono.IsoWeek", "isoWeek"),
    ("jiff.SignedDuration", "signedDuration"),
    ("time.Duration", "signedDuration"),
    ("time.UtcOffset", "timeOffset"),
    ("ipnet.Ipv4Net", "network"),
    ("ipnet.Ipv6Net", "network"),
    ("json.Number::Float", "jsonFloat"),
];

pub(super) fn native(schema: &Schema, definition: &Definition, exact_times: bool) -> Option<Native> {
    let nearly_exact = if exact_times { &[][..] } else { &NEARLY_EXACT };
    let (_, class, helper, name) = EXACT.iter().chain(nearly_exact).find(|row| row.0 == definition.name)?;
    (recognize(schema, definition).is_some() || is_calendar_enum(definition)).then_some(Native { class, helper, name })
}

fn is_calendar_enum(definition: &Definition) -> bool {
    let count = match definition.body() {
        Body::Enum(variants) if variants.iter().all(|variant| variant.fields.is_empty()) => variants.len(),
        _ => 0,
    };
    !definition.is_user_type && [("chrono.Weekday", 7), ("chrono.Month", 12)].contains(&(&definition.name, count))
}

/// `member` is empty, or a variant as in `::Float`.
pub(super) fn check(schema: &Schema, definition: &Definition, member: &str) -> Option<&'static str> {
    let (_, method) = CHECKS.iter().find(|(name, _)| name.strip_prefix(&definition.name) == Some(member))?;
    recognize(schema, definition).map(|_| *method)
}
