use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use tuplewire::to_vec;
use tuplewire_tests::assert_mentions;

use super::{assert_all_arrive, assert_arrives, between, text};

fn duration(random: &mut Rng) -> Option<Duration> {
    Some(Duration::new(between(random, 0, u64::MAX), between(random, 0, 999_999_999)))
}

fn address(random: &mut Rng) -> IpAddr {
    let v4 = Ipv4Addr::from_bits(between(random, 0, u32::MAX));
    match random.u8(..3) {
        0 => v4.into(),
        1 => v4.to_ipv6_mapped().into(),
        _ => Ipv6Addr::from_bits(random.u128(..)).into(),
    }
}

#[test]
fn times_addresses_paths_and_ranges_arrive() {
    assert_all_arrive(duration);
    assert_all_arrive(|random| SystemTime::UNIX_EPOCH.checked_add(duration(random)?));
    assert_all_arrive(|random| Some(address(random)));
    assert_all_arrive(|random| Some(SocketAddr::new(address(random), between(random, 0, u16::MAX))));
    assert_all_arrive(|random| Some(PathBuf::from([&text(random), "//./", &text(random)].concat())));
    assert_all_arrive(|random| Some(between(random, i64::MIN, i64::MAX)..between(random, i64::MIN, i64::MAX)));
    assert_all_arrive(|random| Some(between(random, 0, u8::MAX)..=between(random, 0, u8::MAX)));
    assert_all_arrive(|random| Some(if random.bool() { Ok(text(random)) } else { Err(random.char(..)) }));
}

#[test]
fn a_time_before_1970_is_refused_and_arrives_as_chronos() {
    let time = SystemTime::UNIX_EPOCH - Duration::from_nanos(1);
    assert_mentions(to_vec(&time).unwrap_err(), ["before 1970", "chrono"]);
    assert_eq!(SystemTime::from(super::sent(&chrono::DateTime::<chrono::Utc>::from(time)).unwrap()), time);
}

#[test]
fn a_scope_or_flow_label_is_refused_and_arrives_in_a_field_of_its_own() {
    for (flow, scope) in [(1, 0), (0, 1)] {
        let mut address = SocketAddrV6::new(Ipv6Addr::LOCALHOST, 80, flow, scope);
        assert_mentions(to_vec(&SocketAddr::V6(address)).unwrap_err(), ["clear it", "a field of its own"]);
        address.set_flowinfo(0);
        address.set_scope_id(0);
        assert_arrives(&(address, flow, scope));
    }
}

#[cfg(unix)]
#[test]
fn a_path_that_is_not_utf8_is_refused_and_arrives_as_bytes() {
    use std::os::unix::ffi::OsStringExt;
    let path = PathBuf::from(std::ffi::OsString::from_vec(vec![b'a', 0xff]));
    assert_mentions(to_vec(&path).unwrap_err(), ["send its bytes"]);
    assert_mentions(to_vec(path.as_path()).unwrap_err(), ["send its bytes"]);
    assert_arrives(&path.into_os_string().into_vec());
}

#[test]
fn a_spent_range_is_refused_and_a_clone_from_before_arrives() {
    let mut range = 1..=1u8;
    let before = range.clone();
    range.next();
    assert_mentions(to_vec(&range).unwrap_err(), ["iterated to its end", "iterate over a clone"]);
    assert_arrives(&before);
}
