//! The time crate's dates and times.

use chrono::{NaiveDateTime, NaiveTime, Timelike};

use super::calendar::{
    BILLION, Instant, Offset, duration_form, has_i64_seconds, parse_date, parse_local, parse_time, print_date,
    print_local, print_time, without_leap,
};
use super::chrono::{date, date_fields};
use super::form::{Form, OUT_OF_RANGE, Parsed, TextForm, quoted};

type Date = (i32, u8, u8);
type Time = (u8, u8, u8, u32);

/// The last year under the feature `large-dates`, which the type's reader may have.
const LAST_YEAR: u32 = 999_999;

pub(super) const FORMS: &[&dyn TextForm] = &[
    &Form::<Date> {
        definition: "struct time.Date { year: i32, month: u8, day: u8 }",
        example: "2024-02-29",
        is_valid: is_date,
        print: |fields, out| print_date(date(*fields)?, out),
        parse: |text| parse_date(text).map(date_fields),
        canonical: None,
    },
    &Form::<Time> {
        definition: "struct time.Time { hour: u8, minute: u8, second: u8, nanos: u32 }",
        example: "12:30:00",
        is_valid: |fields| time(*fields).is_some(),
        print: |fields, out| print_time(time(*fields)?, out),
        parse: |text| without_leap(parse_time(text)?).map(time_fields),
        canonical: None,
    },
    &Form::<(Date, Time)> {
        definition: "struct time.PrimitiveDateTime { date: time.Date, time: time.Time }",
        example: "2024-02-29T12:30:00",
        is_valid: is_local,
        print: |fields, out| print_local(local(*fields)?, "", out),
        parse: |text| without_leap(parse_local(text)?).map(local_fields),
        canonical: None,
    },
    &Form::<(Date, Time)> {
        definition: "struct time.UtcDateTime { date: time.Date, time: time.Time }",
        example: "2024-02-29T12:30:00Z",
        is_valid: is_local,
        print: |fields, out| print_local(local(*fields)?, 'Z', out),
        parse: |text| shown(Instant { offset: 0, ..Instant::parse(text)? }).map(|(fields, _)| fields),
        canonical: None,
    },
    &Form::<i32> {
        definition: "struct time.UtcOffset { secs: i32 }",
        example: "+09:00",
        is_valid: is_offset,
        print: |secs, out| quoted(Offset(*secs), out),
        parse: Offset::parse,
        canonical: None,
    },
    &Form::<((Date, Time), i32)> {
        definition: "struct time.OffsetDateTime { date: time.Date, time: time.Time, offset: time.UtcOffset }",
        example: "2024-02-29T12:30:00+09:00",
        is_valid: |(fields, offset)| is_local(fields) && is_offset(offset),
        print: |&(fields, offset), out| Instant::at(local(fields)?, offset).print(out),
        parse: |text| shown(Instant::parse(text)?),
        canonical: Some(|(fields, offset)| {
            let utc = local(fields).and_then(|local| Instant { offset: 0, ..Instant::at(local, offset) }.local());
            utc.map_or((fields, offset), |utc| (local_fields(utc), 0))
        }),
    },
    &duration_form("struct time.Duration { nanos: i128 }", has_i64_seconds),
];

/// The calendar repeats every 400 years, which brings any year within chrono's reach.
fn is_date(&(year, month, day): &Date) -> bool {
    year.unsigned_abs() <= LAST_YEAR && date((year % 400, month, day)).is_some()
}

fn time((hour, minute, second, nanos): Time) -> Option<NaiveTime> {
    NaiveTime::from_hms_nano_opt(hour.into(), minute.into(), second.into(), nanos).filter(|_| nanos < BILLION)
}

fn time_fields(time: NaiveTime) -> Time {
    (time.hour() as u8, time.minute() as u8, time.second() as u8, time.nanosecond())
}

fn is_local((day, clock): &(Date, Time)) -> bool {
    is_date(day) && time(*clock).is_some()
}

fn local((day, clock): (Date, Time)) -> Option<NaiveDateTime> {
    Some(date(day)?.and_time(time(clock)?))
}

fn local_fields(local: NaiveDateTime) -> (Date, Time) {
    (date_fields(local.date()), time_fields(local.time()))
}

/// The local time and the offset. An offset must not carry the time into a year that needs `large-dates`.
fn shown(instant: Instant) -> Parsed<((Date, Time), i32)> {
    let fields = instant.without_leap()?.local().map(local_fields).filter(|((year, ..), _)| *year <= 9999);
    Ok((fields.ok_or(OUT_OF_RANGE)?, instant.offset))
}

fn is_offset(secs: &i32) -> bool {
    secs.unsigned_abs() < 26 * 3600
}
