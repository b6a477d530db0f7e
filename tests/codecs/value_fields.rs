//! A `Value` as a field.

use tuplewire::{Codec, CodecFor, ErrorKind, Limits, Reader, Registry, RegistryBuilder, Result, Serde, Value, Writer};
use tuplewire_tests::assert_mentions;

#[derive(Codec, Debug)]
struct Envelope {
    id: u64,
    payload: Value,
    more: Vec<Value>,
}

#[derive(Codec, Debug, PartialEq)]
struct Click {
    page: String,
    is_first: bool,
}

fn click() -> Click {
    Click { page: "/".into(), is_first: true }
}

fn holding<T: Send + 'static>(payload: T) -> Envelope {
    Envelope { id: 7, payload: Value::new(payload), more: Vec::new() }
}

fn relay() -> RegistryBuilder {
    Registry::builder().register::<Envelope>()
}

fn full() -> RegistryBuilder {
    relay().register::<Click>()
}

fn limited(limits: Limits) -> Registry {
    full().limits(limits).build().unwrap()
}

#[test]
fn every_way_of_decoding_gives_the_types_that_were_sent() {
    let registry = full().strict().build().unwrap();
    let more = vec![Value::new(5u64), Value::new("x".repeat(300)), Value::new(holding(click()))];
    let message = registry.encode(&Envelope { more, ..holding(click()) }).unwrap();
    let mut reused = holding(());
    registry.decode_into(&message, &mut reused).unwrap();
    let dynamic = registry.decode_any(&message).unwrap().downcast().unwrap();
    for arrived in [registry.decode(&message).unwrap(), reused, dynamic] {
        assert_eq!((arrived.id, arrived.payload.downcast_ref()), (7, Some(&click())));
        assert!(arrived.payload.unread().is_none());
        assert_eq!(arrived.more[0].downcast_ref(), Some(&5u64));
        assert_eq!(arrived.more[1].downcast_ref(), Some(&"x".repeat(300)));
        assert_eq!(arrived.more[2].downcast_ref::<Envelope>().unwrap().payload.downcast_ref(), Some(&click()));
        assert_eq!(registry.encode(&arrived).unwrap(), message);
    }
}

#[test]
fn the_field_is_the_length_of_a_message_and_that_message() {
    let registry = full().build().unwrap();
    let inner = registry.encode(&click()).unwrap();
    assert_eq!(registry.encode(&holding(click())).unwrap()[10..], [&[7, 13], &inner[..], &[0]].concat());
}

#[test]
fn outside_a_field_a_value_is_the_message_of_what_it_holds() {
    let registry = full().build().unwrap();
    let message = registry.encode(&click()).unwrap();
    assert_eq!(registry.encode(&Value::new(click())).unwrap(), message);
    assert_eq!(registry.encode(&Box::new(&Value::new(click()))).unwrap(), message);
    assert!(registry.decode::<Value>(&message).unwrap().is::<Click>());
    let mut value = Value::new(());
    registry.decode_into(&message, &mut value).unwrap();
    assert!(value.is::<Click>());
    assert_eq!(relay().build().unwrap().decode::<Value>(&message).unwrap_err().kind(), ErrorKind::UnknownType);
}

#[test]
fn an_unknown_type_is_passed_on_unread() {
    let (sender, relay) = (full().build().unwrap(), relay().strict().build().unwrap());
    let message = sender.encode(&Envelope { more: vec![Value::new(1u8)], ..holding(click()) }).unwrap();
    let passing: Envelope = relay.decode(&message).unwrap();
    let unread = passing.payload.unread().unwrap();
    assert_eq!((unread.reason().kind(), passing.payload.type_name()), (ErrorKind::UnknownType, "<unread>"));
    assert_mentions(unread.reason(), ["not registered", ".register::<T>()"]);
    assert!(!passing.payload.is::<Click>() && !passing.payload.is::<Vec<u8>>() && passing.more[0].is::<u8>());
    assert_eq!(sender.decode::<Click>(unread.message()).unwrap(), click());
    assert_eq!(relay.encode(&passing).unwrap(), message);
    assert_eq!(relay.encode_any(&passing.payload).unwrap(), unread.message());
    assert_eq!(relay.decode_any(unread.message()).unwrap_err().kind(), ErrorKind::UnknownType);
    let error = limited(Limits::new().max_size(2)).encode_any(&passing.payload).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn the_sender_must_know_the_type() {
    let error = relay().build().unwrap().encode(&holding(click())).unwrap_err();
    assert_mentions(error, ["Envelope.payload: `Click` is not registered", ".register::<Click>()"]);
}

#[test]
fn a_bare_body_only_passes_values_on() {
    assert_mentions(tuplewire::to_vec(&holding(1u8)).unwrap_err(), ["Envelope.payload", "`Registry::encode`"]);
    let registry = full().build().unwrap();
    let body = &registry.encode(&holding(1u8)).unwrap()[10..];
    let passing: Envelope = tuplewire::from_slice(body).unwrap();
    let unread = passing.payload.unread().unwrap();
    assert_mentions(unread.reason(), ["`Registry::decode_any`"]);
    assert!(registry.decode_any(unread.message()).unwrap().is::<u8>());
    assert_eq!(tuplewire::to_vec(&passing).unwrap(), body);
}

#[test]
fn damage_inside_has_its_path_and_offset() {
    let registry = full().build().unwrap();
    let message = registry.encode(&Envelope { more: vec![Value::new(click())], ..holding(()) }).unwrap();
    let damaged = |at: usize, byte: u8| {
        let mut message = message.clone();
        message[at] = byte;
        let error = registry.decode::<Envelope>(&message).unwrap_err();
        (error.kind(), error.path(), error.offset().unwrap())
    };
    let (inner, last) = (message.len() - 13, message.len() - 1);
    assert_eq!(damaged(last, 2), (ErrorKind::Invalid, "Envelope.more[0](Click).is_first".into(), last));
    assert_eq!(damaged(inner, 0), (ErrorKind::Invalid, "Envelope.more[0]".into(), inner));
    assert_eq!(damaged(inner - 1, 9), (ErrorKind::Truncated, "Envelope.more[0]".into(), inner));
    assert_eq!(damaged(inner - 1, 12), (ErrorKind::Truncated, "Envelope.more[0](Click).is_first".into(), last));
    assert_eq!(damaged(11, 11), (ErrorKind::TrailingBytes, "Envelope.payload(())".into(), 22));
    assert!((0..message.len()).all(|end| registry.decode::<Envelope>(&message[..end]).is_err()));
}

struct PageOnly;

impl CodecFor<Click> for PageOnly {
    fn encode(click: &Click, out: &mut Writer) -> Result<()> {
        out.put(&click.page)
    }

    fn decode(input: &mut Reader) -> Result<Click> {
        Ok(Click { page: input.get()?, is_first: false })
    }
}

#[test]
fn an_override_applies_inside() {
    let registry = relay().register::<Vec<Click>>().register_with::<Click, PageOnly>().build().unwrap();
    let message = registry.encode(&Envelope { more: vec![Value::new(click())], ..holding(vec![click()]) }).unwrap();
    let arrived: Envelope = registry.decode(&message).unwrap();
    let expected = Click { is_first: false, ..click() };
    assert_eq!(arrived.more[0].downcast_ref(), Some(&expected));
    assert_eq!(arrived.payload.downcast_ref(), Some(&vec![expected]));
}

#[test]
fn strict_mode_keeps_the_fallback_out() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Foreign(u8);
    let lenient = || relay().register_with::<Foreign, Serde>();
    assert_eq!(lenient().strict().build().unwrap_err().kind(), ErrorKind::Fallback);
    let excusing = lenient().strict().allow_fallback::<Foreign>().build().unwrap();
    let message = excusing.encode(&holding(Foreign(1))).unwrap();
    assert_eq!(excusing.fallback_uses()["Foreign"], 1);
    let strict = relay().strict().build().unwrap();
    assert!(strict.encode(&holding(Foreign(1))).is_err());
    assert!(strict.decode::<Envelope>(&message).unwrap().payload.unread().is_some());
}

/// The least limit under which `passes`.
fn least(passes: impl Fn(usize) -> bool) -> usize {
    Vec::from_iter(0..100_000).partition_point(|limit| !passes(*limit))
}

#[test]
fn both_sides_share_the_outer_limits_alike() {
    let list = || Value::new(Envelope { more: Vec::from_iter((0..50).map(|_| Value::new(click()))), ..holding(()) });
    let envelope = Envelope { more: vec![list(), list()], ..holding(holding(holding(click()))) };
    let message = limited(Limits::new()).encode(&envelope).unwrap();
    let needed = |limits: fn(usize) -> Limits| {
        let to_write = least(|limit| limited(limits(limit)).encode(&envelope).is_ok());
        assert_eq!(to_write, least(|limit| limited(limits(limit)).decode::<Envelope>(&message).is_ok()));
        to_write
    };
    assert_eq!(needed(|limit| Limits::new().max_depth(limit)), 7);
    assert_eq!(needed(|limit| Limits::new().max_size(limit)), message.len() - 10);
    let memory = 102 * size_of::<Value>() + 101 * size_of::<Click>() + 4 * size_of::<Envelope>();
    assert_eq!(needed(|limit| Limits::new().max_allocation(limit)), memory);
}

#[test]
fn an_unread_message_counts_as_memory() {
    let message = limited(Limits::new()).encode(&holding(Click { page: "x".repeat(5000), ..click() })).unwrap();
    let relay = relay().limits(Limits::new().max_allocation(5000)).build().unwrap();
    assert_eq!(relay.decode::<Envelope>(&message).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn values_in_values_meet_a_limit_before_the_end_of_the_stack() {
    const LEVELS: usize = 20_000;
    let with_depth =
        |depth| Registry::builder().register::<Value>().limits(Limits::new().max_depth(depth)).build().unwrap();
    let mut header = with_depth(1).encode_any(&Value::new(Value::new(()))).unwrap();
    let unit = header.split_off(10).split_off(1);
    // Built backwards, so that no level is copied.
    let mut message = Vec::from_iter(unit.into_iter().rev());
    for _ in 0..LEVELS {
        message.extend(tuplewire::to_vec(&message.len()).unwrap().into_iter().rev());
        message.extend(header.iter().rev());
    }
    message.reverse();
    let run = move || {
        let mut value = (0..LEVELS).fold(Value::new(()), |inner, _| Value::new(inner));
        for (depth, limit) in [(128, "depth limit"), (usize::MAX, "more stack")] {
            if depth == 128 || cfg!(all(target_os = "linux", target_env = "gnu")) {
                assert_mentions(with_depth(depth).decode_any(&message).unwrap_err(), [limit]);
                assert_mentions(with_depth(depth).encode_any(&value).unwrap_err(), [limit]);
            }
        }
        // Dropping it whole would recurse.
        while let Ok(inner) = value.downcast() {
            value = inner;
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_hand_written_codec_still_carries_a_value_as_a_field_without_a_codec() {
    struct Parcel {
        content: Value,
    }
    struct ParcelCodec;
    #[tuplewire::codec(carries(content))]
    impl CodecFor<Parcel> for ParcelCodec {
        fn encode(parcel: &Parcel, out: &mut Writer) -> Result<()> {
            out.put(&parcel.content)
        }

        fn decode(input: &mut Reader) -> Result<Parcel> {
            Ok(Parcel { content: input.get()? })
        }
    }
    let registry = Registry::builder().register_with::<Parcel, ParcelCodec>().build().unwrap();
    assert_eq!(format!("{:#}", registry.types()[0]), "hand-written Parcel by ParcelCodec version 1 { content: ? }");
    let message = registry.encode_any(&Value::new(Parcel { content: Value::new(3u8) })).unwrap();
    assert!(registry.decode_any(&message).unwrap().downcast::<Parcel>().unwrap().content.is::<u8>());
}
