//! A time zone of jiff as text: a name, a fixed offset or a POSIX rule.

use jiff::ZonedDateTime;
use jiff::fmt::temporal::{DateTimeParser, DateTimePrinter};
use jiff::tz::TimeZone;

use crate::Result;
use crate::types::named::unencodable;

const USE_AN_OFFSET: &str = "send the time with its offset as the zone, by `with_time_zone` and `TimeZone::fixed`";

/// The names in the IANA database that are also POSIX rules.
const NAMES_LIKE_RULES: [&str; 3] = ["GMT0", "GMT+0", "GMT-0"];

pub(super) fn print(time: &ZonedDateTime) -> Result<String> {
    match DateTimePrinter::new().time_zone_to_string(time.time_zone()) {
        Ok(text) if reads_back(time, &text) => Ok(text),
        Ok(text) => Err(unencodable(format_args!(
            "the time zone {} would not be read as the same zone; {USE_AN_OFFSET}",
            excerpt(&text)
        ))),
        Err(_) => Err(unencodable(format_args!(
            "a time zone with no name, fixed offset or POSIX rule has no encoding; {USE_AN_OFFSET}"
        ))),
    }
}

/// Whether a name will be found is not for the writer to say: the reader may have another database.
fn reads_back(time: &ZonedDateTime, text: &str) -> bool {
    let zone = time.time_zone();
    match zone.iana_name() {
        // Offsets and rules have digits.
        Some(name) if !name.contains(|c: char| c.is_ascii_digit()) => true,
        Some(_) => match DateTimeParser::new().parse_time_zone(text) {
            Ok(read) => read.iana_name().is_some() || read.to_offset(time.timestamp()) == time.offset(),
            Err(_) => true,
        },
        None if zone.to_fixed_offset().is_ok() => true,
        // jiff prints the abbreviation of the rule `<ABC1>5` without its brackets.
        None => DateTimeParser::new().parse_time_zone(text).is_ok_and(|read| read == *zone),
    }
}

pub(super) fn parse(text: &str) -> Result<TimeZone, String> {
    if NAMES_LIKE_RULES.contains(&text)
        && let Ok(zone) = TimeZone::get(text)
    {
        return Ok(zone);
    }
    DateTimeParser::new().parse_time_zone(text).map_err(|_| {
        format!(
            "the reader does not know the time zone {}; install or update its `tzdata`, or set `TZDIR` to a database \
             that has the zone, or {USE_AN_OFFSET}",
            excerpt(text)
        )
    })
}

/// The text comes from a message, so it can be long.
fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}..", &text[..end]),
        None => format!("{text:?}"),
    }
}
