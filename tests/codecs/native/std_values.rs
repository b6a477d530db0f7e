use std::borrow::Cow;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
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

#[test]
fn open_ranges_and_bounds_arrive() {
    assert_all_arrive(|random| Some((text(random).., ..random.i64(..), ..=random.char(..), ..)));
    assert_all_arrive(|random| {
        random.clone().choice([Bound::Unbounded, Bound::Included(text(random)), Bound::Excluded(text(random))])
    });
    assert_arrives(&(vec![..; 3], vec![()..; 3]));
    assert_mentions(tuplewire::from_slice::<Bound<bool>>(&[2, 7]).unwrap_err(), ["Bound<bool>::Excluded.0"]);
    assert_mentions(tuplewire::from_slice::<Bound<bool>>(&[3]).unwrap_err(), ["the enum has 3"]);
}

#[test]
fn paths_and_foreign_strings_arrive_behind_every_pointer() {
    macro_rules! behind_pointers {
        ($content:ty, $owned:expr) => {{
            let owned = $owned;
            let (boxed, counted) = (Box::<$content>::from(&*owned), Rc::<$content>::from(&*owned));
            Some((boxed, counted, Arc::<$content>::from(&*owned), Cow::<$content>::Owned(owned.clone()), owned))
        }};
    }
    assert_all_arrive(|random| behind_pointers!(Path, PathBuf::from(text(random) + "//.")));
    assert_all_arrive(|random| behind_pointers!(OsStr, OsString::from(text(random))));
    assert_all_arrive(|random| {
        behind_pointers!(CStr, CString::new(Vec::from_iter((0..random.u8(..)).map(|_| random.u8(1..)))).unwrap())
    });
}

#[cfg(unix)]
#[test]
fn an_os_string_that_is_not_utf8_is_refused_and_arrives_as_bytes() {
    let string = <OsString as std::os::unix::ffi::OsStringExt>::from_vec(vec![b'a', 0xff]);
    assert_mentions(to_vec(&string).unwrap_err(), ["send its bytes"]);
    assert_arrives(&string.into_encoded_bytes());
}
