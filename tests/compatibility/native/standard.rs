//! The standard library's types.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::{NonZero, Saturating, Wrapping};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::assert_golden;

#[test]
fn numbers() {
    assert_golden(true, "a13388e954defbebf561 01");
    assert_golden(200u8, "a10a5c9ea28d6efaadcd c8");
    assert_golden(-2i8, "a1f4732b2702eddb90ec fe");
    assert_golden(u16::MAX, "a1baa7c3a4fcb3ea545e ffff03");
    assert_golden(i16::MIN, "a14e7c3ee79160888937 ffff03");
    assert_golden(300u32, "a142cff6a457ece2198c ac02");
    assert_golden(-65i32, "a1ac97a25f67495aa10c 8101");
    assert_golden(u64::MAX, "a1b9362ff3c24718df21 ffffffffffffffffff01");
    assert_golden(i64::MAX, "a1487c90941ed70877c4 feffffffffffffffff01");
    assert_golden(1u128 << 70, "a12e18a2bb939def6127 8080808080808080808001");
    assert_golden(i128::MIN, "a1f01d029b450ada79da ffffffffffffffffffffffffffffffffffff03");
    assert_golden(300usize, "a1b9362ff3c24718df21 ac02");
    assert_golden(-65isize, "a1487c90941ed70877c4 8101");
    assert_golden(NonZero::<u32>::MAX, "a15d5158176eb3a61c1f ffffffff0f");
    assert_golden(NonZero::<i8>::MIN, "a1fcdfd52dd7d4ff7284 80");
    assert_golden(-0.5f32, "a1bed944984d2365c425 000000bf");
    assert_golden(0.1f64, "a10c489ed1c2d6d35434 9a9999999999b93f");
}

#[test]
fn text() {
    assert_golden('中', "a182b24db2e86f58b2ca 03e4b8ad");
    assert_golden("é!".to_owned(), "a1512e3e7b16926f3835 03c3a921");
    assert_golden(Box::<str>::from("é!"), "a1512e3e7b16926f3835 03c3a921");
    assert_golden(Cow::<str>::Borrowed("é!"), "a1512e3e7b16926f3835 03c3a921");
    assert_golden(PathBuf::from("a/../é"), "a19411fc070a9588a4ac 07612f2e2e2fc3a9");
}

#[test]
fn collections() {
    assert_golden(vec![1u16, 300], "a12766b19b6088305ba0 0201ac02");
    assert_golden(Arc::<[u16]>::from([1, 300]), "a12766b19b6088305ba0 0201ac02");
    assert_golden(VecDeque::from([1u16, 300]), "a12766b19b6088305ba0 0201ac02");
    assert_golden(LinkedList::from([1u16, 300]), "a12766b19b6088305ba0 0201ac02");
    assert_golden(BinaryHeap::from([300u16]), "a12766b19b6088305ba0 01ac02");
    assert_golden(BTreeSet::from([1u16, 300]), "a1325c7113e439daeebe 0201ac02");
    assert_golden(HashSet::from([300u16]), "a1325c7113e439daeebe 01ac02");
    assert_golden(BTreeMap::from([(1u8, 'a'), (2, 'b')]), "a1a6365b44738d9fb88d 02010161020162");
    assert_golden(HashMap::from([(1u8, 'a')]), "a1a6365b44738d9fb88d 01010161");
    assert_golden([1u16, 300], "a1efdaf920a0fac7426b 01ac02");
}

#[test]
fn tuples_choices_and_ranges() {
    assert_golden((), "a15b47c4b40621690a11");
    assert_golden(PhantomData::<u8>, "a15b47c4b40621690a11");
    assert_golden((7u8,), "a12d75d0a31c45395e3e 07");
    assert_golden((7u8, 'a'), "a13f6eb6ea0a13b494e3 070161");
    assert_golden(None::<u8>, "a1fa02f5741595670b2d 00");
    assert_golden(Some(7u8), "a1fa02f5741595670b2d 0107");
    assert_golden(Ok::<u8, char>(7), "a1d26286d4369bf099bb 0007");
    assert_golden(Err::<u8, char>('a'), "a1d26286d4369bf099bb 010161");
    assert_golden(1u16..300, "a1606d906a1059ddf3a1 01ac02");
    assert_golden(1u16..=300, "a122450c15b889417c95 01ac02");
}

#[test]
fn wrappers_are_what_they_hold() {
    const MESSAGE: &str = "a142cff6a457ece2198c ac02";
    assert_golden(Box::new(300u32), MESSAGE);
    assert_golden(Rc::new(300u32), MESSAGE);
    assert_golden(Arc::new(300u32), MESSAGE);
    assert_golden(Cell::new(300u32), MESSAGE);
    assert_golden(RefCell::new(300u32), MESSAGE);
    assert_golden(Reverse(300u32), MESSAGE);
    assert_golden(Wrapping(300u32), MESSAGE);
    assert_golden(Saturating(300u32), MESSAGE);
}

#[test]
fn times() {
    assert_golden(Duration::new(300, 500), "a19552a645eebd0afb0b ac02f403");
    assert_golden(SystemTime::UNIX_EPOCH + Duration::new(1_700_000_000, 500), "a1f8e664303e1e11c14e 80e2cfaa06f403");
}

#[test]
fn addresses() {
    let v4 = Ipv4Addr::new(192, 0, 2, 1);
    let v6 = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1);
    assert_golden(v4, "a1d33f39af5475f6384c c0000201");
    assert_golden(v6, "a186bd7918365144144b 20010db8000000000000000000000001");
    assert_golden(IpAddr::V4(v4), "a149caf8e92dd9dd2366 00c0000201");
    assert_golden(IpAddr::V6(v6), "a149caf8e92dd9dd2366 0120010db8000000000000000000000001");
    assert_golden(SocketAddrV4::new(v4, 443), "a1196833e7317d733cd6 c0000201bb03");
    assert_golden(SocketAddrV6::new(v6, 443, 0, 0), "a1ef8334f5e563e0b7de 20010db8000000000000000000000001bb03");
    assert_golden(SocketAddr::from((v4, 443)), "a10b09299ba76036bf22 00c0000201bb03");
    assert_golden(SocketAddr::from((v6, 443)), "a10b09299ba76036bf22 0120010db8000000000000000000000001bb03");
}
