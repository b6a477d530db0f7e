//! What streams, stores and learned schemas keep in memory.

use std::io;

use tuplewire::stream::{Compression, StreamReader, StreamWriter};
use tuplewire::{Codec, ErrorKind, Registry, RegistryBuilder, SchemaStore};
use tuplewire_core::internal::{Body, Definition, Field, History, Schema, Shape};

use crate::{BYTES, CALLS, FREED};

#[derive(Codec)]
struct Order {
    id: u8,
}

fn builder() -> RegistryBuilder {
    Registry::builder().register::<Order>()
}

/// What this thread has allocated and not freed during `work`.
fn kept(work: impl FnOnce()) -> usize {
    let before = BYTES.get().wrapping_sub(FREED.get());
    work();
    BYTES.get().wrapping_sub(FREED.get()).wrapping_sub(before).cast_signed().max(0).cast_unsigned()
}

/// A version of `Order` with many long fields that no other version has: its message, and its text.
fn bloated(number: usize) -> (Vec<u8>, String) {
    let extra = (0..300).map(|field| Field::new(&format!("{}_{number}_{field}", "x".repeat(900)), Shape::BYTE));
    let fields = [Field::new("id", Shape::BYTE)].into_iter().chain(extra).collect();
    let definition = std::sync::Arc::new(Definition::new("Order".into(), Body::Struct(fields)));
    let schema = Schema::gather(Shape::Named("Order".into()), |_| Some(definition.clone())).unwrap();
    ([&schema.header().to_bytes()[..], &[7; 301]].concat(), History::new(Vec::new()).text_of(&schema))
}

#[test]
fn learning_stops_at_its_limit_and_keeps_what_it_has() {
    let (registry, mut learned) = (builder().build().unwrap(), 0);
    let memory = kept(|| {
        while registry.learn(&bloated(learned).1).inspect_err(|it| assert_eq!(it.kind(), ErrorKind::Limit)).is_ok() {
            learned += 1;
        }
    });
    assert!(learned > 10 && memory < 256 << 20, "{learned} {memory}");
    let (message, text) = bloated(0);
    registry.learn(&text).unwrap();
    assert!(registry.decode::<Order>(&message[..11]).is_err_and(|it| it.kind() == ErrorKind::Truncated));
}

#[test]
fn a_store_with_endless_schemas_fills_no_memory() {
    struct Endless(std::sync::atomic::AtomicUsize);
    impl SchemaStore for Endless {
        fn get(&self, _: &str) -> io::Result<Option<String>> {
            Ok(Some(bloated(self.0.fetch_add(1, std::sync::atomic::Ordering::Relaxed)).1))
        }

        fn put(&self, _: &str, _: &str) -> io::Result<()> {
            Ok(())
        }
    }
    let registry = builder().schema_store(Endless(0.into())).build().unwrap();
    let read = |numbers: std::ops::Range<usize>| {
        for number in numbers {
            assert!(
                registry.decode::<Order>(&bloated(number).0[..11]).is_err_and(|it| it.kind() == ErrorKind::Truncated)
            );
        }
    };
    let (first, later) = (kept(|| read(0..50)), kept(|| read(50..60)));
    assert!(first < 80 << 20 && later < 1 << 20, "{first} {later}");
}

#[test]
fn unknown_headers_leave_nothing_behind() {
    let directory = tempfile::tempdir().unwrap();
    let registry = builder().schema_store(tuplewire::stream::DirectoryStore::new(directory.path())).build().unwrap();
    let mut message = registry.encode(&Order { id: 1 }).unwrap();
    let memory = kept(|| {
        for number in 0..20_000u32 {
            message[6..10].copy_from_slice(&number.to_be_bytes());
            assert!(registry.decode::<Order>(&message).is_err());
        }
    });
    assert!(memory < 1 << 20, "{memory}");
}

#[test]
fn a_stream_may_describe_only_so_much() {
    let registry = builder().build().unwrap();
    let mut out = StreamWriter::new(Vec::new(), &registry);
    for (message, text) in (0..50).map(bloated) {
        out.describe(tuplewire_core::internal::Header::split(&message).unwrap().0, &text).unwrap();
    }
    let stream = out.finish().unwrap();
    let mut input = StreamReader::new(&stream[..], &registry);
    let memory = kept(|| assert_eq!(input.read::<Order>().err().unwrap().kind(), ErrorKind::Limit));
    assert!(memory < 64 << 20, "{memory}");

    let raised = builder().limits(tuplewire::Limits::new().max_size(256 << 20)).build().unwrap();
    assert!(StreamReader::new(&stream[..], &raised).read_record().unwrap().is_none());
}

#[test]
fn a_long_stream_is_read_in_the_memory_of_one_block_and_no_record_allocates() {
    let registry = builder().build().unwrap();
    let mut out = StreamWriter::new(Vec::new(), &registry).compression(Compression::Lz4);
    (0..200_000u32).for_each(|number| out.write(&(number, "a word or two of text")).unwrap());
    let stream = out.finish().unwrap();
    let (mut input, mut count, calls) = (StreamReader::new(&stream[..], &registry), 0, CALLS.get());
    let memory = kept(|| {
        while input.read::<(u32, &str)>().unwrap().is_some() {
            count += 1;
        }
    });
    assert_eq!(count, 200_000);
    assert!(memory < 400 << 10 && CALLS.get() - calls < 200, "{memory} {}", CALLS.get() - calls);
}
