//! A struct of built-in types passes strict mode and the check, with no samples.

use std::ffi::{CStr, CString, OsString};
use std::ops::{Bound, RangeFrom, RangeFull, RangeTo, RangeToInclusive};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicI8, AtomicUsize};
use std::sync::{Arc, Mutex, RwLock};

use arrayvec::{ArrayString, ArrayVec};
use ordered_float::{NotNan, OrderedFloat};
use tuplewire::check::{Check, LockMode};
use tuplewire::{Codec, DecodeOwned, Registry};

#[derive(Codec)]
struct Holder<T>(T, Option<T>, Vec<T>);

#[track_caller]
fn assert_passes<T: DecodeOwned + Send + 'static>() {
    let registry = Registry::builder().register::<Holder<T>>().strict().build().unwrap();
    let directory = tempfile::tempdir().unwrap();
    for mode in [LockMode::Update, LockMode::Compare] {
        let report = Check::new(&registry).lock_mode(mode).run(directory.path().join("codec.lock"));
        assert!(report.is_ok() && report.checked().len() == 1, "{report}");
    }
}

#[test]
fn standard_types_pass() {
    assert_passes::<(Bound<u32>, RangeFrom<u8>, RangeTo<char>, RangeToInclusive<i64>, RangeFull)>();
    assert_passes::<(AtomicBool, AtomicI8, AtomicUsize, Mutex<String>, Arc<RwLock<Vec<u16>>>)>();
    assert_passes::<(Box<Path>, Arc<Path>, OsString)>();
}

#[test]
fn other_crates_types_pass() {
    use chrono::{DateTime, FixedOffset, IsoWeek, Local, Month, Months, Weekday};
    assert_passes::<(DateTime<Local>, FixedOffset, IsoWeek, Month, Months, Weekday)>();
    assert_passes::<(compact_str::CompactString, smol_str::SmolStr, ipnet::IpNet, bytes::BytesMut)>();
    assert_passes::<(hashbrown::HashMap<OrderedFloat<f64>, u8>, hashbrown::HashSet<OrderedFloat<f32>>)>();
}

#[test]
fn types_that_refuse_some_generated_values_pass() {
    assert_passes::<(CString, Box<CStr>)>();
    assert_passes::<(ArrayVec<u16, 2>, ArrayString<8>)>();
    assert_passes::<(NotNan<f32>, NotNan<f64>)>();
}

#[test]
fn a_url_passes() {
    assert_passes::<url::Url>();
}
