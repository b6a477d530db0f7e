use std::collections::{BTreeMap, HashSet};
use std::net::{Ipv6Addr, SocketAddrV6};

use tuplewire::{Codec, ErrorKind, Limits, Registry, from_slice, to_vec};
use tuplewire_tests::assert_mentions;

#[derive(Codec, Debug, PartialEq)]
struct M {
    map: BTreeMap<String, Vec<u32>>,
    n: u64,
}

#[derive(Codec, Debug)]
struct Node {
    kids: Vec<Node>,
}

fn sample() -> M {
    M { map: [("key".to_owned(), vec![1, 300, 70_000])].into(), n: 1 << 40 }
}

#[test]
fn a_cut_or_an_extra_byte_is_an_error_with_its_offset() {
    let body = to_vec(&sample()).unwrap();
    for end in 0..body.len() {
        let error = from_slice::<M>(&body[..end]).unwrap_err();
        assert!(error.kind() == ErrorKind::Truncated && error.offset().is_some_and(|offset| offset <= end), "{error}");
    }
    let error = from_slice::<M>(&[&body[..], &[0]].concat()).unwrap_err();
    assert_eq!((error.kind(), error.offset()), (ErrorKind::TrailingBytes, Some(body.len())));
    assert_mentions(from_slice::<M>(&body[..10]).unwrap_err(), ["M.map[0][2], at byte 9:"]);
}

#[test]
fn a_message_read_as_another_type_names_both() {
    let registry = Registry::builder().register::<M>().build().unwrap();
    let error = registry.decode::<BTreeMap<String, Vec<u32>>>(&registry.encode(&sample()).unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TypeMismatch);
    assert_mentions(error, ["holds `M`, not `Map<String, Vec<u32>>`"]);
}

#[test]
fn any_damage_to_a_header_is_an_error() {
    let registry = Registry::builder().register::<M>().build().unwrap();
    let message = registry.encode(&sample()).unwrap();
    for bit in 0..80 {
        let mut damaged = message.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(
            registry.decode::<M>(&damaged).is_err()
                && registry.decode_any(&damaged).is_err()
                && registry.decode_any(&message[..bit / 8]).is_err()
        );
    }
}

#[test]
fn empty_items_are_limited_but_not_forbidden() {
    crate::assert_round_trip(&vec![(); 32]);
    assert_eq!(from_slice::<Vec<()>>(&to_vec(&u32::MAX).unwrap()).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(to_vec(&[(); u32::MAX as usize][..]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_deep_value_is_refused_both_ways_on_a_small_stack() {
    let work = || {
        let mut node = (0..100_000).fold(Node { kids: vec![] }, |inner, _| Node { kids: vec![inner] });
        assert_mentions(to_vec(&node).unwrap_err(), ["Node.kids[0]", "max_depth"]);
        assert_mentions(from_slice::<Node>(&[vec![1; 100_000], vec![0]].concat()).unwrap_err(), ["max_depth"]);
        assert!(from_slice::<Node>(&[vec![1; 127], vec![0]].concat()).is_ok());
        while let Some(inner) = node.kids.pop() {
            node = inner;
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn each_limit_holds_both_ways_and_a_failed_encode_appends_nothing() {
    let value = vec![sample(), sample()];
    for limits in [Limits::new().max_size(20), Limits::new().max_depth(0), Limits::new().max_allocation(100)] {
        let mut buffer = vec![7];
        assert_eq!(
            tuplewire::encode_into_with_limits(&value, &mut buffer, limits).unwrap_err().kind(),
            ErrorKind::Limit
        );
        assert_eq!(buffer, [7]);
        assert_eq!(
            tuplewire::from_slice_with_limits::<Vec<M>>(&to_vec(&value).unwrap(), limits).unwrap_err().kind(),
            ErrorKind::Limit
        );
    }
}

#[test]
fn what_would_arrive_changed_is_refused() {
    assert_mentions(to_vec(&SocketAddrV6::new(Ipv6Addr::LOCALHOST, 1, 0, 3)).unwrap_err(), ["scope ID"]);
    assert_mentions(to_vec(&(std::time::UNIX_EPOCH - std::time::Duration::from_secs(1))).unwrap_err(), ["before 1970"]);
    assert_mentions(from_slice::<HashSet<u8>>(&[2, 5, 5]).unwrap_err(), ["twice"]);
    assert_mentions(from_slice::<(u8, String)>(&[0, 2, b'a', 0xff]).unwrap_err(), ["at byte 3", "UTF-8"]);
}

#[test]
fn small_maps_pay_for_their_whole_first_node() {
    let maps = vec![BTreeMap::from([(String::new(), String::new())]); 1000];
    let (body, limits) = (to_vec(&maps).unwrap(), Limits::new().max_allocation(400_000));
    let refusal = tuplewire::from_slice_with_limits::<Vec<BTreeMap<String, String>>>(&body, limits).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Limit);
    assert_eq!(
        tuplewire::encode_into_with_limits(&maps, &mut Vec::new(), limits).unwrap_err().kind(),
        ErrorKind::Limit
    );
}
