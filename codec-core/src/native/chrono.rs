//! chrono's dates and times.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Utc};

use crate::codec::Root;
use crate::types::named::{sample_nanos, struct_codec};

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
    sample: |seed| match FixedOffset::east_opt(seed as i32 % 86_400) {
        Some(offset) => sample_instant(seed).with_timezone(&offset),
        None => sample_instant(seed).fixed_offset(),
    },
    canonical: |time| time.to_utc().fixed_offset(),
}

struct_codec! {
    TimeDelta as "chrono.TimeDelta" { nanos: i128 }
    split: |span| Ok((i128::from(span.num_seconds()) * 1_000_000_000 + i128::from(span.subsec_nanos()),)),
    join: |nanos| Self::new(nanos.div_euclid(1_000_000_000).try_into().ok()?, nanos.rem_euclid(1_000_000_000) as u32),
    sample: |seed| Self::seconds((seed as i32).into()) + Self::nanoseconds(sample_nanos(seed).into()),
}
