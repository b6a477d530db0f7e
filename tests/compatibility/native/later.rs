//! The types that the first release lacked. Those with a twin have the message that it has in the other files.

use std::ffi::{CStr, OsStr, OsString};
use std::ops::Bound;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize};
use std::sync::{Arc, Mutex, RwLock};

use super::assert_golden;

#[test]
fn open_ranges_and_bounds() {
    assert_golden(300u16.., "a1ba1b1c1b6e048745c6 ac02");
    assert_golden(..300u16, "a1edd03073dcc2b9c6b3 ac02");
    assert_golden(..=300u16, "a1847002efba3ec6d653 ac02");
    assert_golden(.., "a1407220e1a48bd038a1");
    assert_golden(Bound::<u16>::Unbounded, "a11fb11c3c6f1505c825 00");
    assert_golden(Bound::Included(300u16), "a11fb11c3c6f1505c825 01ac02");
    assert_golden(Bound::Excluded(300u16), "a11fb11c3c6f1505c825 02ac02");
}

#[test]
fn atomics_and_locks() {
    assert_golden(AtomicBool::new(true), "a13388e954defbebf561 01");
    assert_golden(AtomicI32::new(-65), "a1ac97a25f67495aa10c 8101");
    assert_golden(AtomicUsize::new(300), "a1b9362ff3c24718df21 ac02");
    assert_golden(Mutex::new(300u32), "a142cff6a457ece2198c ac02");
    assert_golden(RwLock::new(300u32), "a142cff6a457ece2198c ac02");
}

#[test]
fn other_kinds_of_text() {
    const TEXT: &str = "a1512e3e7b16926f3835 03c3a921";
    assert_golden(OsString::from("é!"), TEXT);
    assert_golden(Box::<OsStr>::from(OsStr::new("é!")), TEXT);
    assert_golden(compact_str::CompactString::new("é!"), TEXT);
    assert_golden(smol_str::SmolStr::new("é!"), TEXT);
    assert_golden(arrayvec::ArrayString::<3>::from("é!").unwrap(), TEXT);
    assert_golden(url::Url::parse("x:y").unwrap(), "a1512e3e7b16926f3835 03783a79");
    assert_golden(c"a\xff".to_owned(), "a1821520c87e902503fd 0261ff");
    assert_golden(Arc::<CStr>::from(c"a\xff"), "a1821520c87e902503fd 0261ff");
    assert_golden(Arc::<Path>::from(Path::new("a/../é")), "a19411fc070a9588a4ac 07612f2e2e2fc3a9");
}

#[test]
fn arrayvec_hashbrown_and_ordered_float() {
    assert_golden(arrayvec::ArrayVec::from([1u16, 300]), "a12766b19b6088305ba0 0201ac02");
    assert_golden(hashbrown::HashSet::<u16>::from([300]), "a1325c7113e439daeebe 01ac02");
    assert_golden(hashbrown::HashMap::<u8, char>::from([(1, 'a')]), "a1a6365b44738d9fb88d 01010161");
    assert_golden(ordered_float::OrderedFloat(-0.5f32), "a1bed944984d2365c425 000000bf");
    assert_golden(ordered_float::NotNan::new(0.1f64).unwrap(), "a10c489ed1c2d6d35434 9a9999999999b93f");
}

#[test]
fn networks() {
    let v4: ipnet::Ipv4Net = "192.0.2.1/24".parse().unwrap();
    let v6: ipnet::Ipv6Net = "2001:db8::1/128".parse().unwrap();
    assert_golden(v4, "a1181e21c3be2e641a7b c000020118");
    assert_golden(v6, "a1f2e4f38a08bf4531c3 20010db800000000000000000000000180");
    assert_golden(ipnet::IpNet::V4(v4), "a160fdb640b21f3b3fb1 00c000020118");
    assert_golden(ipnet::IpNet::V6(v6), "a160fdb640b21f3b3fb1 0120010db800000000000000000000000180");
}

#[test]
fn parts_of_chronos_calendar() {
    use chrono::{DateTime, Datelike, FixedOffset, Local, Month, Months, NaiveDate, Weekday};
    let date = NaiveDate::from_ymd_opt(2024, 2, 29).unwrap();
    let offset = FixedOffset::west_opt(3 * 3600 + 1800).unwrap();
    let local = DateTime::<Local>::from_naive_utc_and_offset(date.and_hms_nano_opt(13, 14, 15, 500).unwrap(), offset);
    assert_golden(local, "a183279afde19a469d39 ce8c84de0cf403efc401");
    assert_golden(offset, "a13c7363302ff85a111b efc401");
    assert_golden(date.iso_week(), "a11757e6a68c811c3639 d01f09");
    assert_golden(Weekday::Sun, "a147b7ca69d0670dd140 06");
    assert_golden(Month::December, "a157a2178f6372d9e88b 0b");
    assert_golden(Months::new(300), "a17db3b2807bee76220f ac02");
}
