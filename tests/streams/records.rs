//! What a whole stream holds.

use tuplewire::stream::{StreamReader, StreamWriter};
use tuplewire::{Codec, ErrorKind, Limits, Registry, Value};
use tuplewire_tests::assert_mentions;

use crate::{COMPRESSIONS, Order, Trickle, block_starts, later, order, orders, registry, salvage};

#[derive(Codec, Debug)]
struct Envelope {
    contents: Vec<Value>,
}

fn stream_of<T: Codec>(registry: &Registry, values: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut out = StreamWriter::new(Vec::new(), registry);
    values.into_iter().for_each(|value| out.write(&value).unwrap());
    out.finish().unwrap()
}

#[test]
fn many_records_come_back_with_little_more_than_a_byte_each() {
    let count = 50_000;
    let bodies: usize = (0..count).map(|id| tuplewire::to_vec(&order(id)).unwrap().len()).sum();
    let sizes = COMPRESSIONS.map(|compression| {
        let (stream, _) = orders(0..count, u64::MAX, compression);
        assert_eq!(salvage(&stream[..], &registry::<Order>()), (Vec::from_iter(0..count), vec![]));
        stream.len()
    });
    assert!(sizes[0] < bodies + 51_000 && sizes[1] < bodies * 2 / 3 && sizes[2] < sizes[1], "{bodies} {sizes:?}");
}

#[test]
fn any_mix_of_types_and_sizes_comes_back() {
    let registry = registry::<Order>();
    let make = |random: &mut fastrand::Rng| {
        let length = [0, 1, 15, 31, 62, 126, 127, 128, 4000, 16_383, 70_000][random.usize(..11)];
        (random.u8(..5), random.u64(..), "x".repeat(length))
    };
    for (seed, compression) in (0..9).zip(COMPRESSIONS.into_iter().cycle()) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let sent: Vec<_> = (0..200).map(|_| make(random)).collect();
        let mut out = StreamWriter::new(Vec::new(), &registry).compression(compression);
        for (kind, number, text) in &sent {
            match kind {
                0 => out.write(&()),
                1 => out.write(text.as_str()),
                2 => out.write(&Value::new(order(*number))),
                3 => out.write(&(number, text)),
                _ => out.write(number),
            }
            .unwrap();
        }
        let stream = out.finish().unwrap();
        let mut input = StreamReader::new(&stream[..], &registry);
        for (kind, number, text) in &sent {
            match kind {
                0 => assert_eq!(input.read::<()>().unwrap(), Some(())),
                1 => assert_eq!(input.read::<&str>().unwrap(), Some(&**text)),
                2 => assert_eq!(input.read().unwrap(), Some(order(*number))),
                3 => assert_eq!(input.read().unwrap(), Some((*number, &**text))),
                _ => assert_eq!(input.read::<Value>().unwrap().unwrap().downcast_ref(), Some(number)),
            }
        }
        assert!(input.read_record().unwrap().is_none());
    }
}

#[test]
fn two_types_that_take_turns_cost_a_byte_each() {
    let values = (0..20_000u64).map(|id| if id % 2 == 0 { Value::new(true) } else { Value::new(1u8) });
    assert!(stream_of(&registry::<Order>(), values).len() < 2 * 20_000 + 400);
}

#[test]
fn an_empty_stream_and_an_empty_file_have_no_records() {
    let empty = stream_of::<u8>(&registry::<Order>(), []);
    assert_eq!(block_starts(&empty), [0]);
    for stream in [&empty[..], &[]] {
        assert_eq!(salvage(stream, &registry::<Order>()), (vec![], vec![]));
    }
}

#[test]
fn a_source_may_hand_out_one_byte_at_a_time() {
    let (stream, _) = orders(0..20, 3, COMPRESSIONS[1]);
    assert_eq!(salvage(Trickle(&stream), &registry::<Order>()), (Vec::from_iter(0..20), vec![]));
}

#[test]
fn each_version_reads_the_other_with_no_lock_file_and_the_registry_learns_nothing() {
    let (old, new) = (registry::<Order>(), registry::<later::Order>());
    let newer = later::Order { note: Some("gift".into()), id: 2, article: "item 2".into() };
    let stream = [stream_of(&old, [order(1)]), stream_of(&new, [newer.clone()]), stream_of(&old, [order(3)])].concat();
    assert_eq!(salvage(&stream[..], &old), (vec![1, 2, 3], vec![]));
    assert_eq!(old.dropped_fields(), [("Order.note".to_owned(), 1)].into());
    assert_eq!(old.decode::<Order>(&new.encode(&newer).unwrap()).unwrap_err().kind(), ErrorKind::UnknownSchema);

    let mut input = StreamReader::new(&stream[..], &new);
    let first = input.read::<Value>().unwrap().unwrap();
    assert_eq!(first.downcast_ref(), Some(&later::Order { note: None, id: 1, article: "item 1".into() }));
    assert_eq!(input.read().unwrap(), Some(newer));
}

#[test]
fn a_run_of_one_type_ends_at_a_record_of_another_with_the_same_bytes() {
    let registry = registry::<Order>();
    let mut out = StreamWriter::new(Vec::new(), &registry);
    for _ in 0..2 {
        (0..3u8).try_for_each(|number| out.write(&number)).and_then(|()| out.write(&true)).unwrap();
    }
    let stream = out.finish().unwrap();
    let mut input = StreamReader::new(&stream[..], &registry);
    let numbers = [(); 8].map(|()| input.read::<u8>().ok().flatten());
    assert_eq!(numbers[..], [Some(0), Some(1), Some(2), None].repeat(2));
}

#[test]
fn a_view_borrows_from_another_version() {
    #[derive(Codec)]
    #[codec(name = "Order")]
    struct View<'a> {
        item: &'a str,
    }
    let stream = stream_of(&registry::<Order>(), [order(1)]);
    let registry = Registry::builder().register::<View>().build().unwrap();
    assert_eq!(StreamReader::new(&stream[..], &registry).read::<View>().unwrap().unwrap().item, "item 1");
}

#[test]
fn a_record_says_what_it_holds_and_one_of_the_wrong_type_is_passed() {
    let stream = stream_of(&registry::<Order>(), [Value::new(order(1)), Value::new(5u32), Value::new(6u32)]);
    let new = registry::<later::Order>();
    let mut input = StreamReader::new(&stream[..], &new);
    let record = input.read_record().unwrap().unwrap();
    assert_eq!((record.is::<later::Order>(), record.is::<u32>()), (true, false));
    assert_eq!(record.type_name().unwrap(), "Order");
    let other = registry::<later::Order>();
    other.learn(record.schema_text().unwrap()).unwrap();
    assert_eq!(other.decode::<later::Order>(&record.to_message()).unwrap(), record.decode().unwrap());

    let error = input.read::<u64>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TypeMismatch);
    assert_mentions(error, ["holds `u32`, not `u64`", "block at byte"]);
    assert!(!input.skip_damaged());
    assert_eq!(input.read().unwrap(), Some(6u32));

    let bare = Registry::builder().build().unwrap();
    let unknown = StreamReader::new(&stream[..], &bare).read::<Value>().unwrap_err();
    assert_mentions(unknown, ["`Order` is not registered"]);
}

#[test]
fn the_types_in_value_fields_are_described_also_when_they_are_passed_on_unread() {
    let writer = Registry::builder().register::<Envelope>().register::<Order>().build().unwrap();
    let first = stream_of(&writer, [Envelope { contents: vec![Value::new(order(4))] }]);

    let relay = registry::<Envelope>();
    let mut envelope: Envelope = StreamReader::new(&first[..], &relay).read().unwrap().unwrap();
    assert!(envelope.contents[0].unread().is_some());
    let (nested, alone) = (stream_of(&relay, [&envelope]), stream_of(&relay, envelope.contents.pop()));

    let reader = Registry::builder().register::<Envelope>().register::<later::Order>().build().unwrap();
    for stream in [first, nested] {
        let envelope: Envelope = StreamReader::new(&stream[..], &reader).read().unwrap().unwrap();
        assert_eq!(envelope.contents[0].downcast_ref::<later::Order>().unwrap().article, "item 4");
    }
    assert_eq!(StreamReader::new(&alone[..], &reader).read::<later::Order>().unwrap().unwrap().id, 4);
}

#[test]
fn a_stream_needs_no_store() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let down = || tuplewire::stream::DirectoryStore::new(file.path());
    let writer = Registry::builder().register::<Envelope>().register::<Order>().schema_store(down()).build().unwrap();
    assert_eq!(writer.encode(&order(1)).unwrap_err().kind(), ErrorKind::Unavailable);
    let stream = stream_of(&writer, [Envelope { contents: vec![Value::new(order(1))] }]);
    let reader = Registry::builder().register::<Envelope>().register::<later::Order>().schema_store(down());
    let envelope: Envelope = StreamReader::new(&stream[..], &reader.build().unwrap()).read().unwrap().unwrap();
    assert!(envelope.contents[0].is::<later::Order>());
}

#[test]
fn a_record_that_is_refused_leaves_no_trace() {
    let registry = Registry::builder().register::<Order>().limits(Limits::new().max_size(20)).build().unwrap();
    let mut out = StreamWriter::new(Vec::new(), &registry);
    let large = Order { id: 0, item: "x".repeat(30) };
    assert_eq!(out.write(&large).unwrap_err().kind(), ErrorKind::Limit);
    out.write(&order(1)).unwrap();
    assert_eq!(out.write(&Value::new(large)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(out.write(&Envelope { contents: vec![] }).unwrap_err().kind(), ErrorKind::UnknownType);
    out.write(&order(2)).unwrap();
    assert_eq!(salvage(&out.finish().unwrap()[..], &registry), (vec![1, 2], vec![]));
}

#[test]
fn a_block_past_the_readers_limit_is_refused_before_it_is_read() {
    let stream = stream_of(&registry::<Order>(), [vec![1u8; 5 << 20]]);
    let small = Registry::builder().limits(Limits::new().max_size(1000)).build().unwrap();
    let mut input = StreamReader::new(&stream[..], &small);
    let error = input.read::<&[u8]>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert_mentions(error, ["max_size"]);
    assert!(input.get_ref().len() > 4 << 20);
    assert_eq!(StreamReader::new(&stream[..], &registry::<Order>()).read::<&[u8]>().unwrap().unwrap().len(), 5 << 20);
}

#[test]
fn a_migration_that_keeps_a_value_publishes_nothing() {
    #[derive(Codec)]
    #[codec(name = "Envelope")]
    struct Counted {
        contents: Vec<Value>,
        count: usize,
    }
    #[derive(Codec)]
    struct Former {
        contents: Vec<Value>,
    }
    let writer = Registry::builder().register::<Envelope>().register::<Order>().build().unwrap();
    let stream = stream_of(&writer, [Envelope { contents: vec![Value::new(order(1))] }]);
    let file = tempfile::NamedTempFile::new().unwrap();
    let reader = Registry::builder()
        .register::<Counted>()
        .register::<Order>()
        .migration(|Former { contents }| Ok(Counted { count: contents.len(), contents }))
        .schema_store(tuplewire::stream::DirectoryStore::new(file.path()))
        .build()
        .unwrap();
    let counted: Counted = StreamReader::new(&stream[..], &reader).read().unwrap().unwrap();
    assert_eq!((counted.count, counted.contents[0].downcast_ref()), (1, Some(&order(1))));
}

#[test]
fn an_unread_record_keeps_no_later_one_from_being_described() {
    let registry = Registry::builder().register::<Envelope>().register::<Order>().build().unwrap();
    let body = tuplewire::to_vec(&vec![registry.encode(&order(1)).unwrap()]).unwrap();
    let Envelope { contents } = tuplewire::from_slice(&body).unwrap();
    let mut out = StreamWriter::new(Vec::new(), &registry);
    out.write(&contents[0]).unwrap();
    out.write(&order(2)).unwrap();
    let stream = out.finish().unwrap();
    let mut input = StreamReader::new(&stream[..], &registry);
    for _ in 0..2 {
        assert!(input.read_record().unwrap().unwrap().schema_text().is_some());
    }
}
