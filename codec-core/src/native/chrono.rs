//! chrono's dates and times.

use chrono::{
    DateTime, Datelike, FixedOffset, IsoWeek, Local, Month, Months, NaiveDate, NaiveDateTime, NaiveTime, Offset,
    TimeDelta, Timelike, Utc, Weekday,
};

use crate::codec::Root;
use crate::types::named::{enum_codec, sample_nanos, struct_codec};
use crate::types::twin::twin_codec;

pub(super) fn roots() -> [Root; 6] {
    [
        Root::of::<NaiveDate>(),
        Root::of::<NaiveTime>(),
        Root::of::<NaiveDateTime>(),
        Root::of::<DateTime<Utc>>(),
        Root::of::<DateTime<FixedOffset>>(),
        Root::of::<TimeDelta>(),
    ]
}

fn sample_instant(seed: u128) -> DateTime<Utc> {
    DateTime::from_timestamp_nanos(seed as i64)
}

fn sample_offset(seed: u128) -> FixedOffset {
    FixedOffset::east_opt(seed as i32 % 86_400).unwrap_or(Utc.fix())
}

struct_codec! {
    NaiveDate as "chrono.NaiveDate" { year: i32, month: u8, day: u8 }
    split: |date| Ok((date.year(), date.month() as u8, date.day() as u8)),
    join: |year, month, day| Self::from_ymd_opt(year, month.into(), day.into()),
    sample: |seed| sample_instant(seed).date_naive(),
}

// A leap second is a `nanos` of a billion or more, which chrono allows in any second.
struct_codec! {
    NaiveTime as "chrono.NaiveTime" { secs: u32, nanos: u32 }
    split: |time| Ok((time.num_seconds_from_midnight(), time.nanosecond())),
    join: |secs, nanos| Self::from_num_seconds_from_midnight_opt(secs, 0)?.with_nanosecond(nanos),
    sample: |seed| sample_instant(seed).time(),
}

struct_codec! {
    NaiveDateTime as "chrono.NaiveDateTime" { date: NaiveDate, time: NaiveTime }
    split: |both| Ok((both.date(), both.time())),
    join: |date, time| Some(Self::new(date, time)),
}

/// `DateTime::with_nanosecond` would refuse a leap second after `MAX_UTC`, which chrono itself can make.
fn instant(secs: i64, nanos: u32) -> Option<DateTime<Utc>> {
    Some(DateTime::from_timestamp(secs, 0)?.naive_utc().with_nanosecond(nanos)?.and_utc())
}

struct_codec! {
    DateTime<Utc> as "chrono.DateTimeUtc" { secs: i64, nanos: u32 }
    split: |time| Ok((time.timestamp(), time.nanosecond())),
    join: instant,
    sample: sample_instant,
}

struct_codec! {
    DateTime<FixedOffset> as "chrono.DateTimeOffset" { secs: i64, nanos: u32, offset_secs: i32 }
    split: |time| Ok((time.timestamp(), time.timestamp_subsec_nanos(), time.offset().local_minus_utc())),
    join: |secs, nanos, offset| Some(instant(secs, nanos)?.with_timezone(&FixedOffset::east_opt(offset)?)),
    sample: |seed| sample_instant(seed).with_timezone(&sample_offset(seed)),
    canonical: |time| time.to_utc().fixed_offset(),
}

// It keeps the sender's offset, so that the local time does not depend on the reader's machine.
twin_codec! {
    for DateTime<Local> as DateTime<FixedOffset>,
    write: |time, out| time.fixed_offset().write_wire(out),
    read: |input| {
        let time = DateTime::<FixedOffset>::read(input)?;
        Ok(Self::from_naive_utc_and_offset(time.naive_utc(), *time.offset()))
    },
}

struct_codec! {
    #[newcomer]
    FixedOffset as "chrono.FixedOffset" { secs: i32 }
    split: |offset| Ok((offset.local_minus_utc(),)),
    join: Self::east_opt,
    sample: sample_offset,
}

struct_codec! {
    TimeDelta as "chrono.TimeDelta" { nanos: i128 }
    split: |span| Ok((i128::from(span.num_seconds()) * 1_000_000_000 + i128::from(span.subsec_nanos()),)),
    join: |nanos| Self::new(nanos.div_euclid(1_000_000_000).try_into().ok()?, nanos.rem_euclid(1_000_000_000) as u32),
    sample: |seed| Self::seconds((seed as i32).into()) + Self::nanoseconds(sample_nanos(seed).into()),
}

struct_codec! {
    #[newcomer]
    Months as "chrono.Months" { months: u32 }
    split: |months| Ok((months.as_u32(),)),
    join: |months| Some(Self::new(months)),
}

/// The first and the last week lie only in part within the range of dates.
fn iso_week(year: i32, week: u8) -> Option<IsoWeek> {
    let day = |weekday| NaiveDate::from_isoywd_opt(year, week.into(), weekday);
    Some(day(Weekday::Mon).or_else(|| day(Weekday::Sun))?.iso_week())
}

struct_codec! {
    #[newcomer]
    IsoWeek as "chrono.IsoWeek" { year: i32, week: u8 }
    split: |week| Ok((week.year(), week.week() as u8)),
    join: iso_week,
    sample: |seed| sample_instant(seed).iso_week(),
}

enum_codec!(#[newcomer] Weekday as "chrono.Weekday" [0 Mon, 1 Tue, 2 Wed, 3 Thu, 4 Fri, 5 Sat, 6 Sun] {});

enum_codec! {
    #[newcomer]
    Month as "chrono.Month" [
        0 January, 1 February, 2 March, 3 April, 4 May, 5 June,
        6 July, 7 August, 8 September, 9 October, 10 November, 11 December
    ] {}
}
