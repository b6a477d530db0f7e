//! Writers that are stopped at any byte, and those that come after them.

use std::fs::{self, File};
use std::io::Write;

use tuplewire::ErrorKind;
use tuplewire::stream::{Compression, StreamReader, StreamWriter};
use tuplewire_tests::assert_mentions;

use crate::{COMPRESSIONS, Order, Trickle, block_starts, later, order, orders, registry, salvage};

/// For each length of a stream with two orders to a block: its bytes, the orders in its whole blocks, and its tear.
fn cuts(compression: Compression) -> impl Iterator<Item = (Vec<u8>, Vec<u64>, Option<usize>)> {
    let (stream, ends) = orders(0..6, 2, compression);
    let starts = block_starts(&stream);
    (0..=stream.len()).map(move |length| {
        let whole = ends.iter().filter(|end| **end <= length).count() as u64;
        let tear = starts.iter().copied().rfind(|start| *start <= length);
        (stream[..length].to_vec(), (0..2 * whole).collect(), tear.filter(|_| length > 0 && !ends.contains(&length)))
    })
}

#[test]
fn all_whole_blocks_read_after_a_tear_and_so_does_what_was_appended() {
    let registry = registry::<Order>();
    for compression in COMPRESSIONS {
        let (appended, _) = orders(50..51, 1, compression);
        for (torn, mut ids, tear) in cuts(compression) {
            let errors = Vec::from_iter(tear.map(|offset| (ErrorKind::Truncated, offset)));
            assert_eq!(salvage(&torn[..], &registry), (ids.clone(), errors.clone()), "{}", torn.len());
            ids.push(50);
            let both = [&torn[..], &appended].concat();
            assert_eq!(salvage(&both[..], &registry), (ids.clone(), errors.clone()), "{}", torn.len());
            assert_eq!(salvage(Trickle(&both), &registry), (ids, errors), "{}", torn.len());
        }
    }
}

#[test]
fn append_removes_a_tear_and_says_where_it_was() {
    let (old, new) = (registry::<Order>(), registry::<later::Order>());
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for (torn, mut ids, tear) in cuts(Compression::Lz4) {
        fs::write(&path, &torn).unwrap();
        let mut out = StreamWriter::append(&path, &new).unwrap();
        assert_eq!(out.removed_tear(), tear.map(|offset| offset as u64), "{}", torn.len());
        out.write(&later::Order { note: None, id: 50, article: "item 1".into() }).unwrap();
        out.finish().unwrap();
        ids.push(50);
        assert_eq!(salvage(File::open(&path).unwrap(), &old), (ids, vec![]), "{}", torn.len());
    }
}

/// A power cut can leave a file that has its new length, and not yet its new bytes.
#[test]
fn append_takes_zeros_at_the_end_for_a_tear() {
    let (registry, path) = (registry::<Order>(), tempfile::NamedTempFile::new().unwrap().into_temp_path());
    for (torn, mut ids, _) in cuts(Compression::None).filter(|(torn, ..)| torn.len() >= 4) {
        fs::write(&path, [&torn[..], &[0; 10_000]].concat()).unwrap();
        let mut out = StreamWriter::append(&path, &registry).unwrap();
        assert!(out.removed_tear().is_some_and(|offset| offset <= torn.len() as u64), "{}", torn.len());
        out.write(&order(50)).unwrap();
        out.finish().unwrap();
        ids.push(50);
        assert_eq!(salvage(File::open(&path).unwrap(), &registry), (ids, vec![]), "{}", torn.len());
    }
}

#[test]
fn append_keeps_every_whole_block_behind_an_older_tear_or_damage() {
    let registry = registry::<Order>();
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let ((large, _), (small, _)) = (orders(0..1000, 1000, Compression::None), orders(5..6, 1, Compression::None));
    let mut flipped = small.clone();
    *flipped.last_mut().unwrap() ^= 1;
    for (before, ids) in [([&large[..500], &small].concat(), vec![5, 9]), (flipped, vec![9])] {
        fs::write(&path, &before).unwrap();
        let mut out = StreamWriter::append(&path, &registry).unwrap();
        assert_eq!(out.removed_tear(), None);
        out.write(&order(9)).unwrap();
        drop(out);
        let after = fs::read(&path).unwrap();
        assert!(after.starts_with(&before));
        assert_eq!(salvage(&after[..], &registry).0, ids);
    }
}

#[test]
fn append_refuses_another_kind_of_file_and_a_second_writer() {
    let (registry, directory) = (registry::<Order>(), tempfile::tempdir().unwrap());
    let path = directory.path().join("orders.tw");
    let first = StreamWriter::append(&path, &registry).unwrap();
    assert_mentions(StreamWriter::append(&path, &registry).unwrap_err(), ["orders.tw", "another writer"]);
    drop(first);
    StreamWriter::append(&path, &registry).unwrap();

    fs::write(&path, "notes").unwrap();
    assert_mentions(StreamWriter::append(&path, &registry).unwrap_err(), ["not a tuplewire stream"]);
    assert_eq!(fs::read(&path).unwrap(), b"notes");
}

#[test]
fn a_cut_between_two_blocks_is_a_tear_unless_the_writer_flushed_there() {
    let (stream, _) = orders(0..20_000, u64::MAX, Compression::None);
    let cut = block_starts(&stream)[2];
    let (ids, errors) = salvage(&stream[..cut], &registry::<Order>());
    assert!(ids.len() > 5000);
    assert_eq!(errors, [(ErrorKind::Truncated, cut)]);
}

#[test]
fn a_reader_follows_a_file_that_grows() {
    let (stream, ends) = orders(0..2, 1, Compression::None);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let mut input = StreamReader::new(file.reopen().unwrap(), &registry::<Order>());
    assert_eq!(input.read::<Order>().unwrap(), None);
    file.write_all(&stream[..ends[0] + 30]).unwrap();
    assert_eq!(input.read().unwrap(), Some(order(0)));
    assert_eq!(input.read::<Order>().unwrap_err().offset(), Some(ends[0]));
    assert_eq!(input.read::<Order>().unwrap(), None);
    file.write_all(&stream[ends[0] + 30..]).unwrap();
    assert_eq!(input.read().unwrap(), Some(order(1)));
}

#[test]
fn a_reader_that_has_passed_a_tear_which_is_then_removed_misses_no_record_in_silence() {
    let (stream, ends) = orders(0..100, 50, Compression::None);
    let registry = registry::<Order>();
    for cut in [ends[0] + 40, ends[0] + 200] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &stream[..cut]).unwrap();
        let mut input = StreamReader::new(file.reopen().unwrap(), &registry);
        let tear = std::iter::repeat_with(|| input.read::<Order>()).find_map(Result::err).unwrap();
        assert_eq!(tear.offset(), Some(ends[0]));

        let mut out = StreamWriter::append(file.path(), &registry).unwrap();
        for id in 1000..1020 {
            out.write(&order(id)).and_then(|()| out.flush()).unwrap();
        }
        let error = input.read::<Order>().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert_mentions(error, ["open the file again"]);
    }
}
