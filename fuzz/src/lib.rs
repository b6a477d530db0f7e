//! The types that several targets share.

use std::collections::{BTreeMap, BTreeSet};

use arbitrary::Arbitrary;
use serde::{Deserialize, Serialize};
use tuplewire::Codec;

/// Every shape that serde has too. Floats can be NaN, so values are compared by their bytes.
#[derive(Arbitrary, Codec, Debug, Serialize, Deserialize)]
pub enum Any {
    Unit,
    Small(bool, u8, i8, char),
    Numbers(u16, i16, u32, i32, u64, i64, u128, i128),
    Floats(f32, f64, Vec<f32>, [f64; 2]),
    Bulk16(Vec<u16>, Vec<i16>),
    Bulk32(Vec<u32>, Vec<i32>),
    Bulk64(Vec<u64>, Vec<i64>),
    Text(String),
    Bytes(Vec<u8>, [u8; 3]),
    Keyed(BTreeMap<String, Any>, BTreeSet<u16>),
    Nested { list: Vec<Any>, next: Option<Box<Any>>, outcome: Result<u8, String> },
    Standard(std::net::IpAddr, std::num::NonZeroU32, std::ops::Range<u8>),
}
