use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use fastrand::Rng;

use super::{assert_all_arrive, assert_arrives, between};

fn date(random: &mut Rng) -> Option<NaiveDate> {
    let days = between(random, NaiveDate::MIN.num_days_from_ce(), NaiveDate::MAX.num_days_from_ce());
    NaiveDate::from_num_days_from_ce_opt(days)
}

/// About half are leap seconds, in any second of the day.
fn time(random: &mut Rng) -> Option<NaiveTime> {
    let whole = NaiveTime::from_num_seconds_from_midnight_opt(between(random, 0, 86_399), 0)?;
    whole.with_nanosecond(between(random, 0, 1_999_999_999))
}

fn date_time(random: &mut Rng) -> Option<NaiveDateTime> {
    Some(date(random)?.and_time(time(random)?))
}

fn offset(random: &mut Rng) -> Option<FixedOffset> {
    FixedOffset::east_opt(between(random, -86_399, 86_399))
}

#[test]
fn naive_values_arrive() {
    assert_all_arrive(date);
    assert_all_arrive(time);
    assert_all_arrive(date_time);
}

#[test]
fn instants_arrive_with_their_offset() {
    assert_all_arrive(|random| Some(date_time(random)?.and_utc()));
    assert_all_arrive(|random| Some(date_time(random)?.and_utc().with_timezone(&offset(random)?)));
    assert_all_arrive(|random| date_time(random)?.and_local_timezone(offset(random)?).single());
}

#[test]
fn a_leap_second_after_the_last_instant_arrives() {
    let last = NaiveDate::MAX.and_hms_milli_opt(23, 59, 59, 1500).unwrap().and_utc();
    assert!(last > DateTime::<chrono::Utc>::MAX_UTC);
    assert_arrives(&last);
    assert_arrives(&last.fixed_offset());
}

#[test]
fn deltas_arrive() {
    assert_arrives(&[TimeDelta::MIN, TimeDelta::MAX]);
    assert_all_arrive(|random| {
        let seconds = between(random, TimeDelta::MIN.num_seconds() - 1, TimeDelta::MAX.num_seconds());
        TimeDelta::new(seconds, between(random, 0, 999_999_999))
    });
}

#[test]
fn offsets_and_parts_of_the_calendar_arrive() {
    assert_all_arrive(offset);
    assert_all_arrive(|random| Some(date(random)?.weekday()));
    assert_all_arrive(|random| Some(date(random)?.iso_week()));
    assert_all_arrive(|random| chrono::Month::try_from(random.u8(1..=12)).ok());
    assert_all_arrive(|random| Some(chrono::Months::new(between(random, 0, u32::MAX))));
    let week = |week: u8| tuplewire::from_slice::<chrono::IsoWeek>(&tuplewire::to_vec(&(2021, week)).unwrap());
    assert!(week(52).is_ok() && week(53).is_err() && week(0).is_err());
}

#[test]
fn a_local_time_arrives_with_the_senders_offset() {
    assert_all_arrive(|random| {
        Some(DateTime::<chrono::Local>::from_naive_utc_and_offset(date_time(random)?, offset(random)?))
    });
}
