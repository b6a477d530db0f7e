//! Any bytes as a lock file, a config file or a Kafka record.
#![no_main]

use tuplewire::Settings;
use tuplewire::kafka::{
    BooleanSerde, Deserializer, Headers, IntegerSerde, ListSerde, Properties, Role, StringSerde, UuidSerde,
};
use tuplewire_core::internal::{Difference, History, Lock, Shape};

fn record<T>(serde: impl Deserializer<T>, bytes: &[u8]) {
    let _ = serde.deserialize("topic", &Headers::new(), Some(bytes));
    let _ = ListSerde(serde).deserialize("topic", &Headers::new(), Some(bytes));
}

fn unite(ours: &Lock, theirs: &Lock) {
    let text = |lock: Lock| Lock { messages: Default::default(), ..lock }.to_string();
    let once = text(ours.unite(theirs));
    let united: Lock = once.parse().unwrap();
    assert!(ours.missing_from(&united).is_empty() && theirs.missing_from(&united).is_empty());
    assert_eq!(text(united.unite(theirs)), once);
    text(ours.unite_from(theirs, &united));
    Difference::between(&united, theirs);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut utf16 = StringSerde::new();
    utf16.configure(&Properties::from([("deserializer.encoding", "UTF-16")]), Role::Key).unwrap();
    record(utf16, bytes);
    record(UuidSerde::new(), bytes);
    record(IntegerSerde, bytes);
    record(BooleanSerde, bytes);

    let Ok(text) = str::from_utf8(bytes) else { return };
    if let Ok(lock) = text.parse::<Lock>() {
        assert_eq!(lock.to_string().parse::<Lock>().unwrap().to_string(), lock.to_string());
        let stored: Lock = include_str!("../../tests/compatibility/history/format2.lock").parse().unwrap();
        for (old, new) in [(&lock, &lock), (&lock, &stored), (&stored, &lock)] {
            Difference::between(old, new);
            unite(old, new);
        }
        let headers: Vec<_> = lock.versions().map(|version| version.header).collect();
        let history = History::new(vec![lock]);
        for header in headers {
            assert!(history.schema(header).is_some());
            history.name_with_id(!header.id);
        }
    }
    // Two files in one input can share versions, and disagree about them.
    if let Some((Ok(ours), Ok(theirs))) = text.split_once("\n---\n").map(|(a, b)| (a.parse(), b.parse())) {
        unite(&ours, &theirs);
    }
    if let Ok(shape) = text.parse::<Shape>() {
        assert_eq!(shape.to_string().parse(), Ok(shape));
    }
    if let Ok(settings) = Settings::from_yaml(text) {
        let _ = (settings.registry(), settings.list("tuplewire.hosts"), settings.get::<u32>("tuplewire.workers"));
    }
});
