//! Flipped bits, lost blocks and forged ones.

use tuplewire::stream::{Compression, DirectoryStore, StreamReader, StreamWriter};
use tuplewire::{ErrorKind, Registry};
use tuplewire_tests::{assert_mentions, eventually};

use crate::{COMPRESSIONS, Order, block_starts, later, order, orders, registry, salvage};

#[test]
fn every_flipped_bit_is_reported_and_costs_only_its_block() {
    let registry = registry::<Order>();
    for compression in COMPRESSIONS {
        let (mut stream, _) = orders(0..45, 15, compression);
        let starts = block_starts(&stream);
        for bit in 0..stream.len() * 8 {
            stream[bit / 8] ^= 1 << (bit % 8);
            // The first block is the schema, which this registry does not need.
            let block = starts.iter().rposition(|start| *start <= bit / 8).unwrap();
            let others = (0..45).filter(|id| id / 15 + 1 != block as u64).collect();
            assert_eq!(salvage(&stream[..], &registry), (others, vec![(ErrorKind::Damaged, starts[block])]), "{bit}");
            stream[bit / 8] ^= 1 << (bit % 8);
        }
    }
}

#[test]
fn damage_is_not_passed_unless_the_caller_asks() {
    let (mut stream, ends) = orders(0..3, 1, Compression::None);
    stream[ends[1] - 3] ^= 1;
    let mut input = StreamReader::new(&stream[..], &registry::<Order>());
    assert_eq!(input.read().unwrap(), Some(order(0)));
    for _ in 0..3 {
        assert_mentions(input.read::<Order>().unwrap_err(), [&format!("at byte {}", ends[0]), "damaged", "skip"]);
    }
    assert!(input.skip_damaged());
    assert_eq!(input.read().unwrap(), Some(order(2)));
}

#[test]
fn a_stream_inside_a_record_is_never_taken_for_the_outer_one() {
    let (registry, (inner, _)) = (registry::<Order>(), orders(100..103, 1, Compression::None));
    let mut out = StreamWriter::new(Vec::new(), &registry);
    let inner = [&inner[..], b"\xb1TW\0\xb1TW"].concat();
    out.write(&inner).and_then(|()| out.flush()).and_then(|()| out.write(&order(1))).unwrap();
    let mut stream = out.finish().unwrap();
    assert_eq!(StreamReader::new(&stream[..], &registry).read().unwrap(), Some(inner));

    let holder = block_starts(&stream)[1];
    stream[holder + 8] ^= 1;
    assert_eq!(salvage(&stream[..], &registry), (vec![1], vec![(ErrorKind::Damaged, holder)]));
}

#[test]
fn a_block_that_is_missing_or_repeated_is_reported() {
    let (registry, (stream, ends)) = (registry::<Order>(), orders(0..3, 1, Compression::None));
    let missing = [&stream[..ends[0]], &stream[ends[1]..]].concat();
    assert_eq!(salvage(&missing[..], &registry), (vec![0, 2], vec![(ErrorKind::Damaged, ends[0])]));
    let repeated = [&stream[..ends[1]], &stream[ends[0]..]].concat();
    assert_eq!(salvage(&repeated[..], &registry).1, [(ErrorKind::Damaged, ends[1])]);
    assert_eq!(salvage(&stream[ends[0]..], &registry), (vec![1, 2], vec![(ErrorKind::Damaged, 0)]));
}

#[test]
fn records_whose_schema_is_lost_wait_for_the_store() {
    let (mut stream, _) = orders(0..2, 2, Compression::None);
    stream[40] ^= 1;
    let directory = tempfile::tempdir().unwrap();
    let with_store = |builder: tuplewire::RegistryBuilder| {
        builder.schema_store(DirectoryStore::new(directory.path().join("schemas"))).build().unwrap()
    };
    let mut input = StreamReader::new(&stream[..], &with_store(Registry::builder().register::<later::Order>()));
    assert!(input.read::<later::Order>().is_err() && input.skip_damaged());
    assert_eq!(input.read::<later::Order>().unwrap_err().kind(), ErrorKind::Unavailable);
    with_store(Registry::builder().register::<Order>()).encode(&order(9)).unwrap();
    assert_eq!(eventually("the store", || input.read::<later::Order>().ok()).unwrap().id, 0);
}

#[test]
fn another_kind_of_file_is_named() {
    let registry = registry::<Order>();
    let error = |bytes: &[u8]| StreamReader::new(bytes, &registry).read::<Order>().unwrap_err();
    assert_mentions(error(b"{}"), ["not a tuplewire stream"]);
    assert_mentions(error(&[b'x'; 100]), ["not a tuplewire stream"]);
    assert_mentions(error(&registry.encode(&order(1)).unwrap()), ["one message", "Registry::decode"]);
}

/// A block as the manual specifies it, which starts a writer's numbers.
fn block([kind, compression, flags]: [u8; 3], content_length: usize, payload: &[u8]) -> Vec<u8> {
    let numbers = [0, content_length as u32, payload.len() as u32, crc32fast::hash(payload)].map(u32::to_le_bytes);
    let head = [b"\xb1TWS", &[kind, compression, flags][..], numbers.as_flattened()].concat();
    [&head, &crc32fast::hash(&head).to_le_bytes()[..], payload, b"\n"].concat()
}

#[test]
fn a_block_with_right_checksums_and_wrong_content_is_damage_too() {
    let registry = registry::<Order>();
    let header = &registry.encode(&order(0)).unwrap()[..10];
    let plain = |kind, content: &[u8]| block([kind, 0, 0], content.len(), content);
    let other_text = registry.schema_text::<u8>().unwrap();
    let cases = [
        (plain(0, &[1]), "not a list of records"),
        (plain(0, &[&[0], header, &[9, 1]].concat()), "not a list of records"),
        (plain(0, &[0, 1, 2]), "not a list of records"),
        (plain(0, &[0xff; 11]), "not a list of records"),
        (plain(1, &[header, other_text.as_bytes()].concat()), "another schema"),
        (plain(1, &[header, b"\xff"].concat()), "utf-8"),
        (block([0, 0, 2], 3, b"\xb1TW"), "escaped"),
        (block([0, 0, 0], 5, &[]), "another length"),
        (block([0, 1, 0], 60 << 20, &[0x10, 0]), "another length"),
        (block([0, 1, 0], 50, &[0xff]), "decompressed"),
        (block([0, 2, 0], 50, &[0xff]), "decompressed"),
    ];
    let (after, _) = orders(5..6, 1, Compression::None);
    for (forged, cause) in cases {
        assert_mentions(StreamReader::new(&forged[..], &registry).read::<Order>().unwrap_err(), [cause]);
        assert_eq!(salvage(&[&forged, &after[..]].concat()[..], &registry), (vec![5], vec![(ErrorKind::Damaged, 0)]));
    }
    let skippable = [plain(0x80, b"from a later release"), after].concat();
    assert_eq!(salvage(&skippable[..], &registry), (vec![5], vec![]));
}

#[test]
fn a_sound_block_of_a_later_release_is_no_damage_to_skip() {
    let registry = registry::<Order>();
    let (after, _) = orders(5..6, 1, Compression::None);
    for unknown in [[2, 0, 0], [0, 9, 0], [0, 0, 4]] {
        let stream = [block(unknown, 0, &[]), after.clone()].concat();
        let mut input = StreamReader::new(&stream[..], &registry);
        assert_mentions(input.read::<Order>().unwrap_err(), ["upgrade"]);
        assert!(!input.skip_damaged());
        assert_eq!(salvage(&stream[..], &registry), (vec![5], vec![(ErrorKind::Incompatible, 0)]));
    }
}

#[test]
fn many_heads_that_each_claim_all_that_follows_are_each_a_tear() {
    let head = block([0, 0, 0], 0, &vec![b'\n'; 2 << 20])[..27].to_vec();
    let stream = [head.repeat(60_000), vec![b'\n'; 3 << 20]].concat();
    let (_, errors) = salvage(&stream[..], &registry::<Order>());
    assert_eq!(errors.iter().filter(|(kind, _)| *kind == ErrorKind::Truncated).count(), 59_999);
}
