//! jiff's dates and times.

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, civil};

use super::calendar::{
    BILLION, Instant, Offset, duration_form, has_i64_seconds, parse_date, parse_local, parse_time, print_date,
    print_local, print_time, without_leap,
};
use super::form::{Form, OUT_OF_RANGE, Parsed, TextForm};

type Date = (i16, i8, i8);
type Time = (i8, i8, i8, i32);

pub(super) const FORMS: &[&dyn TextForm] = &[
    &Form::<i128> {
        definition: "struct jiff.Timestamp { nanos: i128 }",
        example: "2024-02-29T12:30:00Z",
        is_valid: |nanos| timestamp(*nanos).is_some(),
        print: |nanos, out| instant(*nanos, 0).print(out),
        parse: |text| nanos_of(Instant::parse(text)?),
        canonical: None,
    },
    &duration_form("struct jiff.SignedDuration { nanos: i128 }", has_i64_seconds),
    &Form::<Date> {
        definition: "struct jiff.Date { year: i16, month: i8, day: i8 }",
        example: "2024-02-29",
        is_valid: |fields| date(*fields).is_some(),
        print: |fields, out| print_date(date(*fields)?, out),
        parse: |text| parse_date(text).map(date_fields),
        canonical: None,
    },
    &Form::<Time> {
        definition: "struct jiff.Time { hour: i8, minute: i8, second: i8, nanos: i32 }",
        example: "12:30:00",
        is_valid: |fields| time(*fields).is_some(),
        print: |fields, out| print_time(time(*fields)?, out),
        parse: |text| without_leap(parse_time(text)?).map(time_fields),
        canonical: None,
    },
    &Form::<(Date, Time)> {
        definition: "struct jiff.DateTime { date: jiff.Date, time: jiff.Time }",
        example: "2024-02-29T12:30:00",
        is_valid: |&(day, clock)| date(day).is_some() && time(clock).is_some(),
        print: |&(day, clock), out| print_local(date(day)?.and_time(time(clock)?), "", out),
        parse: |text| without_leap(parse_local(text)?).map(|it| (date_fields(it.date()), time_fields(it.time()))),
        canonical: None,
    },
    &Form::<(i128, String)> {
        definition: "struct jiff.ZonedDateTime { timestamp: jiff.Timestamp, zone: String }",
        example: "2024-02-29T12:30:00+09:00[Asia/Tokyo]",
        // A name that this machine lacks may be known where the message is read.
        is_valid: |(nanos, zone)| {
            timestamp(*nanos).is_some() && (is_name(zone) || DateTimeParser::new().parse_time_zone(zone).is_ok())
        },
        print: |(nanos, zone), out| {
            let offset = bracketed_zone(zone)?.to_offset(timestamp(*nanos)?).seconds();
            print_local(instant(*nanos, offset).local()?, format_args!("{}[{zone}]", Offset(offset)), out)
        },
        parse: parse_zoned,
        canonical: Some(|(nanos, _)| (nanos, String::new())),
    },
];

fn timestamp(nanos: i128) -> Option<Timestamp> {
    Timestamp::from_duration(SignedDuration::try_from_nanos_i128(nanos)?).ok()
}

fn instant(nanos: i128, offset: i32) -> Instant {
    Instant { secs: nanos.div_euclid(BILLION.into()) as i64, nanos: nanos.rem_euclid(BILLION.into()) as u32, offset }
}

fn nanos_of(instant: Instant) -> Parsed<i128> {
    instant.without_leap().map(|it| i128::from(it.secs) * i128::from(BILLION) + i128::from(it.nanos))
}

fn date((year, month, day): Date) -> Option<NaiveDate> {
    civil::Date::new(year, month, day).ok()?;
    NaiveDate::from_ymd_opt(year.into(), month as u32, day as u32)
}

fn date_fields(date: NaiveDate) -> Date {
    (date.year() as i16, date.month() as i8, date.day() as i8)
}

fn time((hour, minute, second, nanos): Time) -> Option<NaiveTime> {
    civil::Time::new(hour, minute, second, nanos).ok()?;
    NaiveTime::from_hms_nano_opt(hour as u32, minute as u32, second as u32, nanos as u32)
}

fn time_fields(time: NaiveTime) -> Time {
    (time.hour() as i8, time.minute() as i8, time.second() as i8, time.nanosecond() as i32)
}

fn is_name(zone: &str) -> bool {
    zone.starts_with(|c: char| c.is_ascii_alphabetic()) && zone.chars().all(is_zone_char)
}

fn is_zone_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '/' | '_' | '.' | '+' | '-')
}

/// The zone, if RFC 9557 lets it stand in brackets: a fixed offset, or a name that this machine knows.
fn bracketed_zone(text: &str) -> Option<TimeZone> {
    match text.starts_with(['+', '-']) {
        true => Offset::parse(text).ok().and_then(|_| DateTimeParser::new().parse_time_zone(text).ok()),
        false => is_name(text).then(|| TimeZone::get(text).ok())?,
    }
}

fn parse_zoned(text: &str) -> Parsed<(i128, String)> {
    let parts = text.strip_suffix(']').and_then(|rest| rest.split_once('['));
    let (time, name) = parts.ok_or("it lacks a zone in brackets")?;
    let zone = bracketed_zone(name).ok_or("this machine's `tzdata` lacks the zone")?;
    let instant = Instant::parse(time)?;
    let nanos = nanos_of(instant)?;
    let offset = zone.to_offset(timestamp(nanos).ok_or(OUT_OF_RANGE)?).seconds();
    // `Z` gives the instant and leaves the offset to the zone. jiff itself prints an offset rounded to the minute.
    match (offset - instant.offset).abs() {
        _ if time.ends_with(['Z', 'z']) => Ok((nanos, name.to_owned())),
        0 => Ok((nanos, name.to_owned())),
        ..=30 if instant.offset % 60 == 0 => {
            Ok((nanos + i128::from(instant.offset - offset) * i128::from(BILLION), name.to_owned()))
        }
        _ => Err("the zone has another offset at that time"),
    }
}
