use fastrand::Rng;
use time::{Date, Duration, PrimitiveDateTime, Time, UtcOffset};
use tuplewire_tests::assert_mentions;

use super::{assert_all_arrive, between};

fn date(random: &mut Rng) -> Option<Date> {
    Date::from_julian_day(between(random, Date::MIN.to_julian_day(), Date::MAX.to_julian_day())).ok()
}

fn time(random: &mut Rng) -> Option<Time> {
    Some(Time::MIDNIGHT + Duration::nanoseconds(between(random, 0, 86_399_999_999_999)))
}

fn date_time(random: &mut Rng) -> Option<PrimitiveDateTime> {
    Some(date(random)?.with_time(time(random)?))
}

fn offset(random: &mut Rng) -> Option<UtcOffset> {
    UtcOffset::from_hms(between(random, -25, 25), between(random, -59, 59), between(random, -59, 59)).ok()
}

#[test]
fn dates_and_times_arrive() {
    assert_all_arrive(date);
    assert_all_arrive(time);
    assert_all_arrive(date_time);
    assert_all_arrive(offset);
    assert_all_arrive(|random| Some(date_time(random)?.as_utc()));
    assert_all_arrive(|random| Some(date_time(random)?.assume_offset(offset(random)?)));
}

#[test]
fn durations_arrive() {
    assert_all_arrive(|random| {
        let whole = Duration::seconds(between(random, i64::MIN, i64::MAX));
        whole.checked_add(Duration::nanoseconds(between(random, -999_999_999, 999_999_999)))
    });
}

/// `tests/features` turns the feature on, and reads the same bytes.
#[test]
fn a_year_that_needs_large_dates_names_the_feature() {
    let read = |year: i32, month: u8| tuplewire::from_slice::<Date>(&tuplewire::to_vec(&(year, month, 1u8)).unwrap());
    assert_mentions(read(10_000, 1).unwrap_err(), ["10000", "`large-dates`"]);
    for (year, month) in [(1_000_000, 1), (2024, 13)] {
        assert!(read(year, month).unwrap_err().to_string().ends_with("not a valid `time.Date`"));
    }
}
