//! The text of dates and times in RFC 3339, and of durations in ISO 8601, for the types of every crate.
//!
//! The crates' own parsers would drop a leap second, an offset or a tenth digit in silence.

use std::fmt::{self, Display};

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use jiff::SignedDuration;
use jiff::fmt::temporal::SpanParser;

use super::form::{Form, OUT_OF_RANGE, Parsed, WRONG_FORM, quoted};

pub(super) const BILLION: u32 = 1_000_000_000;

const NO_LEAP_SECONDS: &str = "the type has no leap seconds";

/// The number that exactly `length` digits spell.
pub(super) fn digits(text: &str, length: usize) -> Parsed<u32> {
    let is_digits = text.len() == length && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_digits).ok_or(WRONG_FORM)
}

pub(super) fn has_four_digits(year: i32) -> bool {
    (0..=9999).contains(&year)
}

pub(super) fn print_date(date: NaiveDate, out: &mut String) -> Option<()> {
    has_four_digits(date.year()).then(|| quoted(date, out))?
}

pub(super) fn parse_date(text: &str) -> Parsed<NaiveDate> {
    let (year, rest) = text.split_once('-').ok_or(WRONG_FORM)?;
    let (month, day) = rest.split_once('-').ok_or(WRONG_FORM)?;
    NaiveDate::from_ymd_opt(digits(year, 4)? as i32, digits(month, 2)?, digits(day, 2)?).ok_or("there is no such day")
}

/// chrono allows a leap second after any second, and only the one after the 59th has a name.
fn has_text(time: NaiveTime) -> bool {
    time.nanosecond() < BILLION || time.second() == 59
}

pub(super) fn print_time(time: NaiveTime, out: &mut String) -> Option<()> {
    has_text(time).then(|| quoted(time, out))?
}

/// Hours and minutes, and perhaps seconds.
fn clock(text: &str) -> Parsed<(u32, u32, Option<u32>)> {
    let (hours, rest) = text.split_once(':').ok_or(WRONG_FORM)?;
    let (minutes, seconds) = rest.split_once(':').map_or((rest, None), |(minutes, seconds)| (minutes, Some(seconds)));
    Ok((digits(hours, 2)?, digits(minutes, 2)?, seconds.map(|seconds| digits(seconds, 2)).transpose()?))
}

pub(super) fn parse_time(text: &str) -> Parsed<NaiveTime> {
    if text.contains(['Z', 'z', '+', '-']) {
        return Err("the type has no offset or date there");
    }
    let (whole, fraction) = text.split_once('.').map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let (hour, minute, second) = clock(whole)?;
    let nanos = match (second, fraction) {
        (_, None) => 0,
        (Some(_), Some(fraction)) => nanos_of(fraction)?,
        (None, Some(_)) => return Err(WRONG_FORM),
    };
    let time = match second.unwrap_or(0) {
        60 => NaiveTime::from_hms_nano_opt(hour, minute, 59, BILLION + nanos),
        second => NaiveTime::from_hms_nano_opt(hour, minute, second, nanos),
    };
    time.ok_or("there is no such time of day")
}

fn nanos_of(fraction: &str) -> Parsed<u32> {
    let (kept, rest) = fraction.split_at_checked(fraction.len().min(9)).ok_or(WRONG_FORM)?;
    let nanos = digits(kept, kept.len())? * 10u32.pow(9 - kept.len() as u32);
    if rest.bytes().all(|digit| digit == b'0') { Ok(nanos) } else { Err("it is finer than a nanosecond") }
}

pub(super) fn without_leap<T: Timelike>(time: T) -> Parsed<T> {
    if time.nanosecond() < BILLION { Ok(time) } else { Err(NO_LEAP_SECONDS) }
}

/// Appends a date and a time, and then `suffix`.
pub(super) fn print_local(local: NaiveDateTime, suffix: impl Display, out: &mut String) -> Option<()> {
    let (date, time) = (local.date(), local.time());
    (has_four_digits(date.year()) && has_text(time)).then(|| quoted(format_args!("{date}T{time}{suffix}"), out))?
}

pub(super) fn parse_local(text: &str) -> Parsed<NaiveDateTime> {
    let (date, time) = text.split_once(['T', 't', ' ']).ok_or(WRONG_FORM)?;
    Ok(parse_date(date)?.and_time(parse_time(time)?))
}

/// Seconds east of Greenwich.
#[derive(Clone, Copy)]
pub(super) struct Offset(pub i32);

impl Offset {
    pub fn parse(text: &str) -> Parsed<i32> {
        let (sign, rest) = match text.split_at_checked(1).ok_or(WRONG_FORM)? {
            ("Z" | "z", "") => return Ok(0),
            ("+", rest) => (1, rest),
            ("-", rest) => (-1, rest),
            _ => return Err(WRONG_FORM),
        };
        // PostgreSQL prints `+09`, and `strftime` prints `+0900`.
        let (hours, minutes, seconds) = match (digits(rest, 2), digits(rest, 4)) {
            (Ok(hours), _) => (hours, 0, None),
            (_, Ok(both)) => (both / 100, both % 100, None),
            _ => clock(rest)?,
        };
        match seconds.unwrap_or(0) {
            seconds @ ..60 if hours < 26 && minutes < 60 => Ok(sign * (hours * 3600 + minutes * 60 + seconds) as i32),
            _ => Err(OUT_OF_RANGE),
        }
    }
}

impl Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { '-' } else { '+' };
        let all = self.0.unsigned_abs();
        write!(f, "{sign}{:02}:{:02}", all / 3600, all / 60 % 60)?;
        if all.is_multiple_of(60) { Ok(()) } else { write!(f, ":{:02}", all % 60) }
    }
}

/// A point in time, and the offset that it is shown with.
#[derive(Clone, Copy)]
pub(super) struct Instant {
    /// Since the epoch, rounded down.
    pub secs: i64,
    /// A billion or more within a leap second.
    pub nanos: u32,
    pub offset: i32,
}

impl Instant {
    pub fn at(local: NaiveDateTime, offset: i32) -> Self {
        Self { secs: local.and_utc().timestamp() - i64::from(offset), nanos: local.nanosecond(), offset }
    }

    /// What a clock with its offset shows, if chrono's calendar reaches that far.
    pub fn local(self) -> Option<NaiveDateTime> {
        DateTime::from_timestamp(self.secs.checked_add(self.offset.into())?, 0)?.naive_utc().with_nanosecond(self.nanos)
    }

    pub fn print(self, out: &mut String) -> Option<()> {
        match self.offset {
            0 => print_local(self.local()?, 'Z', out),
            offset => print_local(self.local()?, Offset(offset), out),
        }
    }

    pub fn parse(text: &str) -> Parsed<Self> {
        match text.rfind(['Z', 'z', '+', '-']).filter(|at| *at > "2024-02-29".len()) {
            Some(at) => Ok(Self::at(parse_local(&text[..at])?, Offset::parse(&text[at..])?)),
            None => parse_local(text).and(Err("it lacks `Z` or an offset, so it could be in any zone")),
        }
    }

    pub fn without_leap(self) -> Parsed<Self> {
        if self.nanos < BILLION { Ok(self) } else { Err(NO_LEAP_SECONDS) }
    }
}

pub(super) fn print_duration(nanos: i128, out: &mut String) -> Option<()> {
    quoted(SignedDuration::try_from_nanos_i128(nanos)?, out)
}

/// In nanoseconds.
pub(super) fn parse_duration(text: &str) -> Parsed<i128> {
    let duration = SpanParser::new().parse_duration(text);
    duration.map(|it| it.as_nanos()).map_err(|_| "it is not hours, minutes and seconds in ISO 8601, or is too long")
}

/// The form of a signed length in nanoseconds.
pub(super) const fn duration_form(definition: &'static str, is_valid: fn(&i128) -> bool) -> Form<i128> {
    Form {
        definition,
        example: "PT1M30.5S",
        is_valid,
        print: |nanos, out| print_duration(*nanos, out),
        parse: parse_duration,
        canonical: None,
    }
}

/// Whether its whole seconds fit an `i64`.
pub(super) fn has_i64_seconds(nanos: &i128) -> bool {
    i64::try_from(nanos / i128::from(BILLION)).is_ok()
}
