//! The types of uuid, `rust_decimal`, `serde_json`, bytes, smallvec and indexmap.

use indexmap::{IndexMap, IndexSet};
use rust_decimal::Decimal;
use serde_json::{Map, Number, json};
use smallvec::SmallVec;

use super::assert_golden;

#[test]
fn uuid() {
    assert_golden(
        uuid::uuid!("00112233-4455-6677-8899-aabbccddeeff"),
        "a12f5c72b4ef4f071256 00112233445566778899aabbccddeeff",
    );
}

#[test]
fn decimals() {
    assert_golden(Decimal::new(-1500, 3), "a1d486350eb1e7b0fb98 b71703");
    assert_golden(Decimal::new(10, 28), "a1d486350eb1e7b0fb98 141c");
    assert_golden(Decimal::MAX, "a1d486350eb1e7b0fb98 feffffffffffffffffffffffff3f00");
}

#[test]
fn json() {
    assert_golden(Number::from(300), "a1b9caf5dffa6a808bf3 00ac02");
    assert_golden(Number::from(-65), "a1b9caf5dffa6a808bf3 018101");
    assert_golden(Number::from_f64(1.0).unwrap(), "a1b9caf5dffa6a808bf3 02000000000000f03f");
    assert_golden(json!(null), "a12975c1b772b9a05436 00");
    assert_golden(
        json!({ "a": [true, 1.5, "é"], "b": {} }),
        "a12975c1b772b9a05436 05020161040301010202000000000000f83f0302c3a901620500",
    );
    assert_golden(Map::from_iter([("a".to_owned(), json!(1))]), "a138e4696443120492f2 010161020001");
}

#[test]
fn containers() {
    assert_golden(bytes::Bytes::from_static(&[0, 255]), "a1821520c87e902503fd 0200ff");
    assert_golden(bytes::BytesMut::from(&[0, 255][..]), "a1821520c87e902503fd 0200ff");
    assert_golden(SmallVec::<[u16; 1]>::from_slice(&[1, 300]), "a12766b19b6088305ba0 0201ac02");
    assert_golden(IndexSet::from([300u16, 1]), "a1325c7113e439daeebe 02ac0201");
    assert_golden(IndexMap::from([(2u8, 'b'), (1, 'a')]), "a1a6365b44738d9fb88d 02020162010161");
}
