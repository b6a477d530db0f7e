//! jiff's dates and times.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::jiff_zone;
use crate::codec::Root;
use crate::types::named::struct_codec;

pub(super) fn roots() -> [Root; 6] {
    [
        Root::of::<Timestamp>(),
        Root::of::<SignedDuration>(),
        Root::of::<Date>(),
        Root::of::<Time>(),
        Root::of::<DateTime>(),
        Root::of::<ZonedDateTime>(),
    ]
}

fn sample_instant(seed: u128) -> ZonedDateTime {
    (Timestamp::UNIX_EPOCH + SignedDuration::from_nanos(seed as i64)).to_zoned_datetime(TimeZone::UTC)
}

struct_codec! {
    Timestamp as "jiff.Timestamp" { nanos: i128 }
    split: |time| Ok((time.as_nanosecond(),)),
    join: |nanos| Self::from_duration(SignedDuration::try_from_nanos_i128(nanos)?).ok(),
    sample: |seed| sample_instant(seed).timestamp(),
}

struct_codec! {
    SignedDuration as "jiff.SignedDuration" { nanos: i128 }
    split: |span| Ok((span.as_nanos(),)),
    join: Self::try_from_nanos_i128,
    sample: |seed| Self::from_nanos(seed as i64),
}

struct_codec! {
    Date as "jiff.Date" { year: i16, month: i8, day: i8 }
    split: |date| Ok((date.year(), date.month(), date.day())),
    join: |year, month, day| Self::new(year, month, day).ok(),
    sample: |seed| sample_instant(seed).date(),
}

struct_codec! {
    Time as "jiff.Time" { hour: i8, minute: i8, second: i8, nanos: i32 }
    split: |time| Ok((time.hour(), time.minute(), time.second(), time.subsec_nanosecond())),
    join: |hour, minute, second, nanos| Self::new(hour, minute, second, nanos).ok(),
    sample: |seed| sample_instant(seed).time(),
}

struct_codec! {
    DateTime as "jiff.DateTime" { date: Date, time: Time }
    split: |both| Ok((both.date(), both.time())),
    join: |date, time| Some(Self::from_parts(date, time)),
}

struct_codec! {
    ZonedDateTime as "jiff.ZonedDateTime" { timestamp: Timestamp, zone: String }
    split: |time| Ok((time.timestamp(), jiff_zone::print(time)?)),
    join: |timestamp, zone| jiff_zone::parse(&zone).map(|zone| Self::new(timestamp, zone)),
    sample: sample_instant,
    canonical: |time| time.with_time_zone(TimeZone::UTC),
}
