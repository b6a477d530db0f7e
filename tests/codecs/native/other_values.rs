use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};
use rust_decimal::Decimal;
use serde_json::{Number, Value};
use smallvec::SmallVec;
use tuplewire::{ErrorKind, from_slice, to_vec};
use tuplewire_tests::assert_mentions;

use super::{CASES, assert_all_arrive, assert_arrives, between, sent, text};

fn decimal(random: &mut Rng) -> Decimal {
    let mantissa = between(random, Decimal::MIN.mantissa(), Decimal::MAX.mantissa());
    Decimal::from_i128_with_scale(mantissa, between(random, 0, Decimal::MAX_SCALE))
}

fn json(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 6 } else { 8 }) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => between(random, 0, u64::MAX).into(),
        3 => between(random, i64::MIN, i64::MAX).into(),
        4 => f64::from_bits(between(random, 0, u64::MAX) ^ random.u64(..2) << 63).into(),
        5 => text(random).into(),
        6 => (0..random.u8(..4)).map(|_| json(random, depth - 1)).collect(),
        _ => (0..random.u8(..4)).map(|_| (text(random), json(random, depth - 1))).collect(),
    }
}

fn bytes(random: &mut Rng) -> Vec<u8> {
    (0..between(random, 0, 200)).map(|_| random.u8(..)).collect()
}

#[test]
fn uuids_arrive() {
    assert_arrives(&[uuid::Uuid::nil(), uuid::Uuid::max()]);
    assert_all_arrive(|random| Some(uuid::Uuid::from_u128(random.u128(..))));
}

#[test]
fn decimals_arrive_with_their_scale() {
    assert_all_arrive(|random| Some(decimal(random)));
    assert_all_arrive(|random| decimal(random).checked_mul(decimal(random)).filter(|product| !product.is_zero()));
    assert_all_arrive(|random| decimal(random).checked_div(decimal(random)).filter(|ratio| !ratio.is_zero()));
}

#[test]
fn a_negative_zero_arrives_as_the_zero_that_equals_it() {
    let mut zero = Decimal::new(0, 2);
    zero.set_sign_negative(true);
    let arrived = sent(&zero).unwrap();
    assert_eq!(arrived, zero);
    assert_eq!(arrived.to_string(), "0.00");
}

#[test]
fn a_decimal_with_a_scale_past_the_largest_arrives_equal() {
    let mut number = Decimal::new(1, 28);
    number.rescale(30);
    assert_eq!(sent(&number).unwrap(), number);
    assert_eq!(to_vec(&number).unwrap(), to_vec(&Decimal::new(1, 28)).unwrap(), "every reader must take it");

    let mut random = Rng::with_seed(1);
    for _ in 0..CASES {
        let original = decimal(&mut random);
        let scale = between(&mut random, Decimal::MAX_SCALE, 100);
        let mut rescaled = original;
        rescaled.rescale(scale);
        for number in [rescaled, -(-rescaled), original.trunc_with_scale(scale)] {
            assert_eq!(sent(&number).unwrap(), original);
        }
    }
}

#[test]
fn a_stored_scale_past_the_largest_reads_unless_a_digit_would_be_lost() {
    let read = |mantissa: i128, scale: u8| from_slice::<Decimal>(&to_vec(&(mantissa, scale)).unwrap());
    assert_eq!(read(-100, 30).unwrap(), Decimal::new(-1, 28));
    for (mantissa, scale) in [(101, 30), (1, 255), (i128::MIN, 0), (1 << 96, 28)] {
        assert_eq!(read(mantissa, scale).unwrap_err().kind(), ErrorKind::Invalid);
    }
}

#[test]
fn json_arrives() {
    assert_all_arrive(|random| Some(json(random, 3)));
    assert_arrives(&[-0.0, 1.0, f64::MAX, 5e-324].map(|float| Number::from_f64(float).unwrap()));
}

#[test]
fn json_as_deep_as_the_sender_takes_arrives() {
    for (open, close) in [("[", "]"), ("{\"a\":", "}")] {
        // The deepest that serde_json parses.
        let deepest: Value = [&open.repeat(127), "1", &close.repeat(127)].concat().parse().unwrap();
        assert_arrives(&deepest);
        assert_eq!(to_vec(&Value::Array(vec![deepest])).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn containers_arrive_in_order() {
    assert_all_arrive(|random| Some(bytes::Bytes::from(bytes(random))));
    assert_all_arrive(|random| Some(bytes::BytesMut::from(&bytes(random)[..])));
    assert_all_arrive(|random| Some(SmallVec::<[u8; 0]>::from_vec(bytes(random))));
    assert_all_arrive(|random| Some(SmallVec::<[(); 2]>::from_elem((), random.usize(..5))));
    assert_all_arrive(|random| Some((0..random.u8(..5)).map(|_| text(random)).collect::<SmallVec<[_; 2]>>()));
    assert_all_arrive(|random| Some(IndexSet::<u8>::from_iter(bytes(random))));
    assert_all_arrive(|random| Some((0..random.u8(..9)).map(|at| (text(random), at)).collect::<IndexMap<_, _>>()));
}

#[test]
fn networks_arrive_with_their_host_bits() {
    assert_all_arrive(|random| ipnet::IpNet::new(random.u32(..).to_be_bytes().into(), between(random, 0, 32)).ok());
    assert_all_arrive(|random| ipnet::IpNet::new(random.u128(..).to_be_bytes().into(), between(random, 0, 128)).ok());
    let error = from_slice::<ipnet::Ipv4Net>(&[10, 0, 0, 0, 33]).unwrap_err();
    assert_mentions(error, ["not a valid `ipnet.Ipv4Net`"]);
}

#[test]
fn a_url_that_the_setters_have_made_arrives_equal_or_is_refused_and_arrives_as_text() {
    let starts = ["https://u:p@example.com:8/a?b#c", "file:///C:/a", "file://host/a", "x:/a", "x://h", "data:a ?b"];
    let parts = ["", "/", "//", "..", "a", " ", "C|", "%2e", "\\", "é", "?", "#", "file", "http", "localhost"];
    let mut random = Rng::with_seed(1);
    let mut refusals = 0;
    for _ in 0..CASES {
        let mut url = url::Url::parse(random.choice(starts).unwrap()).unwrap();
        let part: String = (0..random.u8(..4)).map(|_| random.choice(parts).unwrap()).collect();
        match random.u8(..5) {
            0 => url.set_path(&part),
            1 => url.set_query(Some(&*part).filter(|query| !query.is_empty())),
            2 => url.set_fragment(Some(&part)),
            3 => _ = url.set_scheme(&part),
            _ => _ = url.set_host(Some(&part)),
        }
        match to_vec(&url) {
            Ok(body) => assert_eq!(from_slice::<url::Url>(&body).unwrap(), url),
            Err(error) => {
                assert_mentions(error, ["send it as a `String`"]);
                assert_arrives(&String::from(url));
                refusals += 1;
            }
        }
    }
    assert!((1..CASES / 10).contains(&refusals), "{refusals} were refused");
}
