//! Registries share their schemas through a store.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tuplewire::stream::DirectoryStore;
use tuplewire::{ErrorKind, Registry, SchemaStore, Value};
use tuplewire_tests::{assert_mentions, eventually};

use crate::project::{Message, encode, goes_to, of};

versions! {
    old {
        pub struct Order { pub id: u32 }
        pub struct Envelope { pub content: tuplewire::Value }
    }
    new { pub struct Order { pub id: u32, pub note: Option<String> } }
}

const ORDER: new::Order = new::Order { id: 7, note: None };

#[derive(Default)]
struct Counted {
    texts: Mutex<HashMap<String, String>>,
    is_down: AtomicBool,
    gets: AtomicUsize,
    puts: AtomicUsize,
}

impl Counted {
    fn call(&self, counter: &AtomicUsize) -> io::Result<()> {
        counter.fetch_add(1, Relaxed);
        if self.is_down.load(Relaxed) { Err(io::Error::other("unplugged")) } else { Ok(()) }
    }

    fn registry<T: Message>(self: &Arc<Self>) -> Registry {
        of::<T>().register::<old::Envelope>().schema_store(self.clone()).build().unwrap()
    }
}

impl SchemaStore for Counted {
    fn get(&self, key: &str) -> io::Result<Option<String>> {
        self.call(&self.gets).map(|()| self.texts.lock().unwrap().get(key).cloned())
    }

    fn put(&self, key: &str, text: &str) -> io::Result<()> {
        self.call(&self.puts).map(|()| drop(self.texts.lock().unwrap().insert(key.into(), text.into())))
    }
}

fn store() -> Arc<Counted> {
    Arc::default()
}

/// The calls that pauses of 20 ms and more allow since `start`.
fn allowed_calls(start: Instant) -> usize {
    3 + start.elapsed().as_millis() as usize / 20
}

#[test]
fn a_reader_that_was_started_first_reads_a_new_writer_through_a_directory() {
    let directory = tempfile::tempdir().unwrap();
    let store = DirectoryStore::new(directory.path().join("not/yet"));
    let reader = of::<old::Order>().schema_store(store.clone()).build().unwrap();
    let missing = reader.decode::<old::Order>(&encode(&ORDER)).unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Unavailable);
    assert_mentions(missing, ["not/yet"]);

    let message = of::<new::Order>().schema_store(store).build().unwrap().encode(&ORDER).unwrap();
    assert_eq!(reader.decode::<old::Order>(&message).unwrap().id, 7);
    assert!(goes_to::<old::Order>(&reader, &message));
    let file = directory.path().join("not/yet").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let key = format!("{}-{}.lock", hex::encode(&message[1..5]), hex::encode(&message[5..10]));
    assert_eq!(Vec::from_iter(file), [&*key]);
}

#[test]
fn a_key_is_never_a_path() {
    let directory = tempfile::tempdir().unwrap();
    let store = DirectoryStore::new(directory.path().join("inner"));
    assert_eq!(store.put("../a", "").unwrap_err().kind(), io::ErrorKind::InvalidInput);
    assert_eq!(store.get("ab-cd/..").unwrap_err().kind(), io::ErrorKind::InvalidInput);
}

#[test]
fn each_schema_is_put_once_and_got_once_however_many_threads_meet_it() {
    let store = store();
    let (writer, reader) = (store.registry::<new::Order>(), store.registry::<old::Order>());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..100 {
                    let message = writer.encode(&ORDER).unwrap();
                    assert_eq!(reader.decode::<old::Order>(&message).unwrap().id, 7);
                    assert_eq!(writer.decode::<new::Order>(&message).unwrap().id, 7);
                }
            });
        }
    });
    assert_eq!((store.puts.load(Relaxed), store.gets.load(Relaxed)), (1, 1));
}

#[test]
fn a_known_header_never_needs_the_store() {
    let store = store();
    store.is_down.store(true, Relaxed);
    let reader = store.registry::<old::Order>();
    assert_eq!(reader.decode::<old::Order>(&encode(&old::Order { id: 1 })).unwrap().id, 1);
    assert_eq!(reader.decode::<old::Order>(&encode(&1u8)).unwrap_err().kind(), ErrorKind::TypeMismatch);
    assert_eq!((store.puts.load(Relaxed), store.gets.load(Relaxed)), (0, 0));
}

#[test]
fn no_message_is_handed_out_before_its_schema_is_stored() {
    let store = store();
    store.is_down.store(true, Relaxed);
    let (writer, mut buffer, start) = (store.registry::<new::Order>(), vec![1], Instant::now());
    for _ in 0..1000 {
        let error = writer.encode_into(&ORDER, &mut buffer).unwrap_err();
        assert_eq!((error.kind(), &buffer[..]), (ErrorKind::Unavailable, &[1][..]));
        assert_mentions(error, ["Order", "unplugged", "try again"]);
        assert_eq!(writer.encode_any(&Value::new(ORDER)).unwrap_err().kind(), ErrorKind::Unavailable);
    }
    assert!(store.puts.load(Relaxed) <= allowed_calls(start));
    store.is_down.store(false, Relaxed);
    eventually("the pause to end", || writer.encode(&ORDER).ok());
    assert_eq!(store.texts.lock().unwrap().len(), 1);
}

#[test]
fn a_store_that_is_down_gives_an_error_that_passes_and_is_left_in_peace() {
    let store = store();
    let writer = store.registry::<new::Order>();
    let message = writer.encode(&ORDER).unwrap();
    let envelope = writer.encode(&old::Envelope { content: Value::new(ORDER) }).unwrap();
    store.is_down.store(true, Relaxed);
    let (reader, start) = (store.registry::<old::Order>(), Instant::now());
    for _ in 0..1000 {
        assert_eq!(reader.decode::<old::Order>(&message).unwrap_err().kind(), ErrorKind::Unavailable);
        assert_eq!(reader.decode_any(&message).unwrap_err().kind(), ErrorKind::Unavailable);
        assert_eq!(reader.decode::<old::Envelope>(&envelope).unwrap_err().kind(), ErrorKind::Unavailable);
    }
    assert!(store.gets.load(Relaxed) <= allowed_calls(start));
    store.is_down.store(false, Relaxed);
    assert_eq!(eventually("the pause to end", || reader.decode::<old::Order>(&message).ok()).id, 7);
}

#[test]
fn a_schema_that_the_store_lacks_is_unknown_until_it_is_there() {
    let (store, start) = (store(), Instant::now());
    let (reader, message) = (store.registry::<old::Order>(), encode(&ORDER));
    for _ in 0..1000 {
        let error = reader.decode::<old::Order>(&message).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownSchema);
        assert_mentions(error, ["the schema store lacks it"]);
    }
    assert!(store.gets.load(Relaxed) <= allowed_calls(start));
    store.registry::<new::Order>().encode(&ORDER).unwrap();
    eventually("the pause to end", || reader.decode::<old::Order>(&message).ok());
}

#[test]
fn a_flood_of_unknown_headers_reaches_the_store_at_a_hundred_a_second() {
    let (store, start) = (store(), Instant::now());
    let (reader, mut message) = (store.registry::<old::Order>(), encode(&ORDER));
    for number in 0..5000u32 {
        message[6..10].copy_from_slice(&number.to_be_bytes());
        let kind = reader.decode::<old::Order>(&message).unwrap_err().kind();
        assert!(matches!(kind, ErrorKind::UnknownSchema | ErrorKind::Unavailable));
    }
    assert!(store.gets.load(Relaxed) <= 100 * (1 + start.elapsed().as_secs() as usize));
    let sound = store.registry::<new::Order>().encode(&ORDER).unwrap();
    eventually("the next second", || reader.decode::<old::Order>(&sound).ok());
}

#[test]
fn a_text_that_is_not_the_headers_is_refused_and_the_next_writer_mends_it() {
    let store = store();
    let message = store.registry::<new::Order>().encode(&ORDER).unwrap();
    let (key, right) = store.texts.lock().unwrap().drain().next().unwrap();
    let of_another = store.registry::<old::Order>().schema_text::<old::Order>().unwrap();
    let wrong = [
        (of_another, "another schema"),
        (right.replace("id: u32", "id: i32"), "fingerprint"),
        (right + &"\n".repeat(4 << 20), "4 MiB"),
    ];
    for (text, cause) in wrong {
        store.texts.lock().unwrap().insert(key.clone(), text);
        let reader = store.registry::<old::Order>();
        let error = reader.decode::<old::Order>(&message).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert_mentions(error, [&key, cause, "restart the writer"]);
        store.registry::<new::Order>().encode(&ORDER).unwrap();
        assert_eq!(reader.decode::<old::Order>(&message).unwrap().id, 7);
    }
}

#[test]
fn the_type_in_a_value_field_is_stored_too() {
    let store = store();
    let envelope = store.registry::<new::Order>().encode(&old::Envelope { content: Value::new(ORDER) }).unwrap();
    let read: old::Envelope = store.registry::<old::Order>().decode(&envelope).unwrap();
    assert_eq!(read.content.downcast_ref::<old::Order>().unwrap().id, 7);
}

#[test]
fn a_registry_has_one_store() {
    assert_mentions(
        Registry::builder().schema_store(store()).schema_store(store()).build().unwrap_err(),
        ["one store"],
    );
}
