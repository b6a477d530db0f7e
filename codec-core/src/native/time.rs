//! The time crate's dates and times.

use time::{Date, Duration, OffsetDateTime, PrimitiveDateTime, Time, UtcDateTime, UtcOffset};

use crate::codec::Root;
use crate::types::named::struct_codec;

pub(super) fn roots() -> [Root; 7] {
    [
        Root::of::<Date>(),
        Root::of::<Time>(),
        Root::of::<PrimitiveDateTime>(),
        Root::of::<UtcOffset>(),
        Root::of::<OffsetDateTime>(),
        Root::of::<UtcDateTime>(),
        Root::of::<Duration>(),
    ]
}

fn sample_instant(seed: u128) -> OffsetDateTime {
    OffsetDateTime::UNIX_EPOCH + Duration::nanoseconds(seed as i64)
}

fn sample_offset(seed: u128) -> UtcOffset {
    UtcOffset::from_whole_seconds(seed as i32 % 86_400).unwrap_or(UtcOffset::UTC)
}

/// The last year under time's feature `large-dates`, which the writer may have without the reader.
const LAST_LARGE_YEAR: u32 = 999_999;

fn date(year: i32, month: u8, day: u8) -> Result<Date, String> {
    let date = month.try_into().and_then(|month| Date::from_calendar_date(year, month, day));
    date.map_err(|_| {
        if year.unsigned_abs() > Date::MAX.year().unsigned_abs() && year.unsigned_abs() <= LAST_LARGE_YEAR {
            format!("the year {year} is out of range; turn on the time crate's feature `large-dates` in the reader")
        } else {
            "not a valid `time.Date`".to_owned()
        }
    })
}

struct_codec! {
    Date as "time.Date" { year: i32, month: u8, day: u8 }
    split: |date| Ok((date.year(), date.month().into(), date.day())),
    join: date,
    sample: |seed| sample_instant(seed).date(),
}

struct_codec! {
    Time as "time.Time" { hour: u8, minute: u8, second: u8, nanos: u32 }
    split: |time| Ok(time.as_hms_nano()),
    join: |hour, minute, second, nanos| Self::from_hms_nano(hour, minute, second, nanos).ok(),
    sample: |seed| sample_instant(seed).time(),
}

struct_codec! {
    PrimitiveDateTime as "time.PrimitiveDateTime" { date: Date, time: Time }
    split: |both| Ok((both.date(), both.time())),
    join: |date, time| Some(Self::new(date, time)),
}

struct_codec! {
    UtcDateTime as "time.UtcDateTime" { date: Date, time: Time }
    split: |both| Ok((both.date(), both.time())),
    join: |date, time| Some(Self::new(date, time)),
}

struct_codec! {
    UtcOffset as "time.UtcOffset" { secs: i32 }
    split: |offset| Ok((offset.whole_seconds(),)),
    join: |secs| Self::from_whole_seconds(secs).ok(),
    sample: sample_offset,
}

struct_codec! {
    OffsetDateTime as "time.OffsetDateTime" { date: Date, time: Time, offset: UtcOffset }
    split: |all| Ok((all.date(), all.time(), all.offset())),
    join: |date, time, offset| Some(Self::new_in_offset(date, time, offset)),
    canonical: |time| time.checked_to_offset(UtcOffset::UTC).unwrap_or(time),
}

struct_codec! {
    Duration as "time.Duration" { nanos: i128 }
    split: |span| Ok((span.whole_nanoseconds(),)),
    join: |nanos| Some(Self::new((nanos / 1_000_000_000).try_into().ok()?, (nanos % 1_000_000_000) as i32)),
    sample: |seed| Self::nanoseconds(seed as i64),
}
