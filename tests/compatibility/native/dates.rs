//! The types of chrono, jiff and time.

use super::assert_golden;

#[test]
fn chrono() {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, TimeDelta};
    let date = NaiveDate::from_ymd_opt(2024, 2, 29).unwrap();
    let time = NaiveTime::from_hms_nano_opt(13, 14, 15, 500).unwrap();
    let offset = FixedOffset::west_opt(3 * 3600 + 1800).unwrap();
    assert_golden(date, "a116e79f6b742759bb02 d01f021d");
    assert_golden(NaiveDate::from_ymd_opt(-1, 12, 31).unwrap(), "a116e79f6b742759bb02 010c1f");
    assert_golden(time, "a1fa904f63d2a4de0b0d a7f402f403");
    assert_golden(date.and_time(time), "a17594a0fdfa68208628 d01f021da7f402f403");
    assert_golden(date.and_time(time).and_utc(), "a16deffa1e2e5d866422 ce8c84de0cf403");
    assert_golden(DateTime::from_timestamp(-1, 500).unwrap(), "a16deffa1e2e5d866422 01f403");
    assert_golden(date.and_time(time).and_utc().with_timezone(&offset), "a183279afde19a469d39 ce8c84de0cf403efc401");
    assert_golden(TimeDelta::milliseconds(-1500), "a1642911b96db25b8f55 ffbbc1960b");

    let leap_second = DateTime::parse_from_rfc3339("2017-01-01T05:29:60.5+05:30").unwrap();
    assert_golden(leap_second, "a183279afde19a469d39 fe99c2860b80dea0cb05b0b502");
    assert_golden(leap_second.to_utc(), "a16deffa1e2e5d866422 fe99c2860b80dea0cb05");
    assert_golden(leap_second.time(), "a1fa904f63d2a4de0b0d d79a0180dea0cb05");
}

#[test]
fn jiff() {
    use jiff::tz::{Offset, TimeZone};
    use jiff::{SignedDuration, Timestamp, ZonedDateTime, civil};
    let date = civil::date(2024, 2, 29);
    let time = civil::time(13, 14, 15, 500);
    assert_golden(date, "a1daf891dd2bc3342d67 d01f021d");
    assert_golden(time, "a12afb1fadcb12664dee 0d0e0fe807");
    assert_golden(date.to_datetime(time), "a15137d9e661827239a6 d01f021d0d0e0fe807");
    assert_golden("1969-12-31T23:59:58.5Z".parse::<Timestamp>().unwrap(), "a11c627f04208bd4d2d6 ffbbc1960b");
    assert_golden(SignedDuration::from_millis(-1500), "a14be82b68f773155e05 ffbbc1960b");

    let instant: Timestamp = "2024-02-29T13:14:15.0000005Z".parse().unwrap();
    let zoned = |zone| ZonedDateTime::new(instant, zone);
    assert_golden(instant, "a11c627f04208bd4d2d6 e89f969f81ebabb82f");
    assert_golden(zoned(TimeZone::UTC), "a1fb40e59f1171cd1d7b e89f969f81ebabb82f03555443");
    assert_golden(
        zoned(TimeZone::get("Asia/Tokyo").unwrap()),
        "a1fb40e59f1171cd1d7b e89f969f81ebabb82f0a417369612f546f6b796f",
    );
    assert_golden(
        zoned(TimeZone::fixed(Offset::from_seconds(-12_600).unwrap())),
        "a1fb40e59f1171cd1d7b e89f969f81ebabb82f062d30333a3330",
    );
    assert_golden(
        zoned(TimeZone::fixed(Offset::from_seconds(3661).unwrap())),
        "a1fb40e59f1171cd1d7b e89f969f81ebabb82f092b30313a30313a3031",
    );
    assert_golden(
        zoned(TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap()),
        "a1fb40e59f1171cd1d7b e89f969f81ebabb82f16455354354544542c4d332e322e302c4d31312e312e30",
    );
    assert_golden(zoned(TimeZone::unknown()), "a1fb40e59f1171cd1d7b e89f969f81ebabb82f0b4574632f556e6b6e6f776e");
}

#[test]
fn time() {
    use time::{Date, Duration, Month, Time, UtcOffset};
    let date = Date::from_calendar_date(2024, Month::February, 29).unwrap();
    let time = Time::from_hms_nano(13, 14, 15, 500).unwrap();
    let offset = UtcOffset::from_hms(-3, -30, 0).unwrap();
    assert_golden(date, "a1905533331ab8ee70b8 d01f021d");
    assert_golden(time, "a1b6fdb3ba1286d78ec4 0d0e0ff403");
    assert_golden(offset, "a17c3dd40a42cb47f472 efc401");
    assert_golden(date.with_time(time), "a10abee8cdebf58fb803 d01f021d0d0e0ff403");
    assert_golden(date.with_time(time).as_utc(), "a11a73fe094ccabe0404 d01f021d0d0e0ff403");
    assert_golden(date.with_time(time).assume_offset(offset), "a10634060462bd1e458e d01f021d0d0e0ff403efc401");
    assert_golden(Duration::milliseconds(-1500), "a14c4dacac404eb8b78c ffbbc1960b");
}
