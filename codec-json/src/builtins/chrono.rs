//! chrono's dates and times.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Weekday};

use super::calendar::{
    BILLION, Instant, Offset, digits, duration_form, has_four_digits, parse_date, parse_local, parse_time, print_date,
    print_local, print_time,
};
use super::form::{Form, TextForm, WRONG_FORM, always, quoted};

type Date = (i32, u8, u8);
type Time = (u32, u32);

pub(super) const FORMS: &[&dyn TextForm] = &[
    &Form::<Date> {
        definition: "struct chrono.NaiveDate { year: i32, month: u8, day: u8 }",
        example: "2024-02-29",
        is_valid: |fields| date(*fields).is_some(),
        print: |fields, out| print_date(date(*fields)?, out),
        parse: |text| parse_date(text).map(date_fields),
        canonical: None,
    },
    &Form::<Time> {
        definition: "struct chrono.NaiveTime { secs: u32, nanos: u32 }",
        example: "12:30:00",
        is_valid: |fields| time(*fields).is_some(),
        print: |fields, out| print_time(time(*fields)?, out),
        parse: |text| parse_time(text).map(time_fields),
        canonical: None,
    },
    &Form::<(Date, Time)> {
        definition: "struct chrono.NaiveDateTime { date: chrono.NaiveDate, time: chrono.NaiveTime }",
        example: "2024-02-29T12:30:00",
        is_valid: |fields| local(*fields).is_some(),
        print: |fields, out| print_local(local(*fields)?, "", out),
        parse: |text| parse_local(text).map(|local| (date_fields(local.date()), time_fields(local.time()))),
        canonical: None,
    },
    &Form::<(i64, u32)> {
        definition: "struct chrono.DateTimeUtc { secs: i64, nanos: u32 }",
        example: "2024-02-29T12:30:00Z",
        is_valid: |&(secs, nanos)| is_instant(secs, nanos),
        print: |&(secs, nanos), out| Instant { secs, nanos, offset: 0 }.print(out),
        parse: |text| Instant::parse(text).map(|it| (it.secs, it.nanos)),
        canonical: None,
    },
    &Form::<(i64, u32, i32)> {
        definition: "struct chrono.DateTimeOffset { secs: i64, nanos: u32, offset_secs: i32 }",
        example: "2024-02-29T12:30:00+09:00",
        is_valid: |&(secs, nanos, offset)| is_instant(secs, nanos) && is_offset(&offset),
        print: |&(secs, nanos, offset), out| Instant { secs, nanos, offset }.print(out),
        parse: |text| Instant::parse(text).map(|it| (it.secs, it.nanos, it.offset)),
        canonical: Some(|(secs, nanos, _)| (secs, nanos, 0)),
    },
    &Form::<i32> {
        definition: "struct chrono.FixedOffset { secs: i32 }",
        example: "+09:00",
        is_valid: is_offset,
        print: |secs, out| quoted(Offset(*secs), out),
        parse: Offset::parse,
        canonical: None,
    },
    &duration_form("struct chrono.TimeDelta { nanos: i128 }", |nanos| {
        let secs = nanos.div_euclid(BILLION.into());
        let nanos = nanos.rem_euclid(BILLION.into());
        secs.try_into().is_ok_and(|secs| TimeDelta::new(secs, nanos as u32).is_some())
    }),
    &Form::<u32> {
        definition: "struct chrono.Months { months: u32 }",
        example: "P18M",
        is_valid: always,
        print: |months, out| quoted(format_args!("P{months}M"), out),
        parse: |text| {
            let count = text.strip_prefix('P').and_then(|rest| rest.strip_suffix('M')).ok_or(WRONG_FORM)?;
            digits(count, count.len())
        },
        canonical: None,
    },
    &Form::<(i32, u8)> {
        definition: "struct chrono.IsoWeek { year: i32, week: u8 }",
        example: "2024-W09",
        // The first and the last week lie only in part within the range of dates.
        is_valid: |&(year, week)| {
            [Weekday::Mon, Weekday::Sun].iter().any(|day| NaiveDate::from_isoywd_opt(year, week.into(), *day).is_some())
        },
        print: |(year, week), out| has_four_digits(*year).then(|| quoted(format_args!("{year:04}-W{week:02}"), out))?,
        parse: |text| {
            let (year, week) = text.split_once("-W").ok_or(WRONG_FORM)?;
            Ok((digits(year, 4)? as i32, digits(week, 2)? as u8))
        },
        canonical: None,
    },
];

pub(super) fn date((year, month, day): Date) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year, month.into(), day.into())
}

pub(super) fn date_fields(date: NaiveDate) -> Date {
    (date.year(), date.month() as u8, date.day() as u8)
}

fn time((secs, nanos): Time) -> Option<NaiveTime> {
    NaiveTime::from_num_seconds_from_midnight_opt(secs, 0)?.with_nanosecond(nanos)
}

fn time_fields(time: NaiveTime) -> Time {
    (time.num_seconds_from_midnight(), time.nanosecond())
}

fn local((day, clock): (Date, Time)) -> Option<NaiveDateTime> {
    Some(date(day)?.and_time(time(clock)?))
}

fn is_instant(secs: i64, nanos: u32) -> bool {
    Instant { secs, nanos, offset: 0 }.local().is_some()
}

fn is_offset(secs: &i32) -> bool {
    secs.unsigned_abs() < 24 * 3600
}
