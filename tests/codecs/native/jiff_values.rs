use std::process::Command;

use fastrand::Rng;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use tuplewire_tests::assert_mentions;

use super::{assert_all_arrive, assert_arrives, between, sent};

fn timestamp(random: &mut Rng) -> Option<Timestamp> {
    let nanos = between(random, Timestamp::MIN.as_nanosecond(), Timestamp::MAX.as_nanosecond());
    Timestamp::from_duration(SignedDuration::from_nanos_i128(nanos)).ok()
}

fn date(random: &mut Rng) -> Option<Date> {
    Date::new(between(random, -9999, 9999), between(random, 1, 12), between(random, 1, 31)).ok()
}

fn time(random: &mut Rng) -> Option<Time> {
    let nanos = between(random, 0, 999_999_999);
    Time::new(between(random, 0, 23), between(random, 0, 59), between(random, 0, 59), nanos).ok()
}

fn posix_zone(random: &mut Rng) -> Option<TimeZone> {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let (names, offsets) = (["EST", "<+03>", "<-0330>", "abcdef"], ["0", "5", "-24:59:59", "+3:30", "-0:00:01"]);
    let days = ["M3.2.0", "M12.5.6/-167", "J1/0", "J365/167:59:59", "0/-0:30", "365"];
    let standard = [pick(&names), pick(&offsets)].concat();
    let summer = [pick(&names), pick(&["", "0", "4:30"]), ",", pick(&days), ",", pick(&days)].concat();
    TimeZone::posix(&if random.bool() { standard } else { standard + &summer }).ok()
}

/// A zone file with one offset, 1 h 23 min east.
fn zone_file() -> Vec<u8> {
    let counts = [0u32, 0, 0, 0, 1, 4].map(u32::to_be_bytes).concat();
    [&b"TZif"[..], &[0; 16], &counts, &4980i32.to_be_bytes(), b"\0\0MRS\0"].concat()
}

fn in_own_zone(name: &str) -> ZonedDateTime {
    ZonedDateTime::new(Timestamp::UNIX_EPOCH, TimeZone::tzif(name, &zone_file()).unwrap())
}

fn with_fixed_offset(time: &ZonedDateTime) -> ZonedDateTime {
    time.with_time_zone(TimeZone::fixed(time.offset()))
}

#[test]
fn values_without_a_zone_arrive() {
    assert_all_arrive(timestamp);
    assert_all_arrive(date);
    assert_all_arrive(time);
    assert_all_arrive(|random| Some(date(random)?.to_datetime(time(random)?)));
    assert_all_arrive(|random| {
        let nanos = between(random, SignedDuration::MIN.as_nanos(), SignedDuration::MAX.as_nanos());
        Some(SignedDuration::from_nanos_i128(nanos))
    });
}

#[test]
fn fixed_and_unknown_zones_arrive() {
    assert_all_arrive(|random| {
        let offset = Offset::from_seconds(between(random, Offset::MIN.seconds(), Offset::MAX.seconds())).ok()?;
        Some(ZonedDateTime::new(timestamp(random)?, TimeZone::fixed(offset)))
    });
    assert!(sent(&ZonedDateTime::new(Timestamp::MAX, TimeZone::unknown())).unwrap().time_zone().is_unknown());
}

#[test]
fn posix_zones_arrive_with_their_rules() {
    let mut random = Rng::with_seed(1);
    let zones: Vec<_> = (0..super::CASES).filter_map(|_| posix_zone(&mut random)).collect();
    assert!(zones.len() > super::CASES / 2);
    for zone in zones {
        let time = ZonedDateTime::new(timestamp(&mut random).unwrap(), zone);
        assert_arrives(&time);
        assert_eq!(sent(&time).unwrap().time_zone(), time.time_zone());
    }
}

#[test]
fn every_zone_of_the_database_arrives() {
    let mut random = Rng::with_seed(1);
    let names: Vec<_> = jiff::tz::db().available().collect();
    assert!(names.len() > 300, "this machine has no time zone database");
    for name in names {
        let zone = TimeZone::get(name.as_str()).unwrap();
        assert_arrives(&ZonedDateTime::new(timestamp(&mut random).unwrap(), zone));
    }
}

#[test]
fn a_zone_that_the_reader_lacks_is_named_and_a_fixed_offset_arrives() {
    let time = in_own_zone("Mars/Olympus");
    assert_mentions(sent(&time).unwrap_err(), ["ZonedDateTime", "\"Mars/Olympus\"", "`TZDIR`", "`TimeZone::fixed`"]);
    assert_eq!(sent(&with_fixed_offset(&time)).unwrap().datetime(), time.datetime());
    assert!(sent(&in_own_zone(&"é\n".repeat(5000))).unwrap_err().to_string().len() < 1000);
}

/// jiff reads `TZDIR` once, so the test starts itself again as the reader.
#[test]
fn a_zone_arrives_once_the_reader_has_it_under_tzdir() {
    const AS_READER: &str = "TEST_AS_READER";
    if std::env::var_os(AS_READER).is_some() {
        return assert_arrives(&in_own_zone("Mars/Olympus"));
    }
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir(directory.path().join("Mars")).unwrap();
    std::fs::write(directory.path().join("Mars/Olympus"), zone_file()).unwrap();
    let mut reader = Command::new(std::env::current_exe().unwrap());
    reader.arg("a_zone_arrives_once_the_reader_has_it_under_tzdir").env(AS_READER, "1").env("TZDIR", directory.path());
    assert_mentions(String::from_utf8_lossy(&reader.output().unwrap().stdout), ["ok. 1 passed"]);
}

#[test]
fn a_system_zone_without_a_name_is_refused_and_a_fixed_offset_arrives() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, zone_file()).unwrap();
    let zone = TimeZone::try_system_with_tz_env(Some(file.path().as_os_str().as_encoded_bytes())).unwrap();
    let time = ZonedDateTime::new(Timestamp::UNIX_EPOCH, zone);
    assert_mentions(tuplewire::to_vec(&time).unwrap_err(), ["no name", "`TimeZone::fixed`"]);
    assert_eq!(sent(&with_fixed_offset(&time)).unwrap().datetime(), time.datetime());
}

#[test]
fn a_rule_that_jiff_prints_wrongly_is_refused() {
    for rule in ["<A1B>5", "<ABC1>5", "EST5<EDT1>,M3.2.0,M11.1.0"] {
        let time = ZonedDateTime::new(Timestamp::UNIX_EPOCH, TimeZone::posix(rule).unwrap());
        assert_mentions(tuplewire::to_vec(&time).unwrap_err(), ["the same zone", "`TimeZone::fixed`"]);
        assert_eq!(sent(&with_fixed_offset(&time)).unwrap().datetime(), time.datetime());
    }
}

#[test]
fn a_name_that_would_be_read_as_another_offset_is_refused() {
    for name in ["Office1", "UTC+3", "+01:00"] {
        let time = in_own_zone(name);
        assert_mentions(tuplewire::to_vec(&time).unwrap_err(), [name, "`TimeZone::fixed`"]);
        assert_eq!(sent(&with_fixed_offset(&time)).unwrap().datetime(), time.datetime());
    }
    let truthful = in_own_zone("+01:23");
    assert_eq!(sent(&truthful).unwrap().datetime(), truthful.datetime());
}
