//! What a `Value` field holds has a history of its own.

use tuplewire::{ErrorKind, Limits, Registry, RegistryBuilder, Value};
use tuplewire_tests::assert_mentions;

use crate::project::{Message, Project, check, of};

fn long_note() -> String {
    "x".repeat(10_000)
}

versions! {
    v1 {
        pub struct Envelope { pub id: u32, pub items: Vec<tuplewire::Value> }
        pub struct Click { pub user: u32, pub is_first: bool, pub ticks: Vec<()> }
    }
    v2 {
        pub struct Envelope { pub id: u64, pub topic: Option<String>, pub items: Vec<tuplewire::Value> }
        pub struct Click { pub page: Option<String>, pub user: u64, pub is_first: bool, pub ticks: Vec<()> }
    }
    noted {
        pub struct Click { pub user: u32, pub is_first: bool, pub ticks: Vec<()>, #[codec(default = super::long_note)] pub note: String }
    }
    lossy { pub struct Click { pub user: u32, pub is_first: bool } }
    broken { pub struct Click { pub user: String } }
}

fn both<E: Message, C: Message>() -> RegistryBuilder {
    of::<E>().register::<C>()
}

fn click(ticks: usize) -> Value {
    Value::new(v1::Click { user: 300, is_first: true, ticks: vec![(); ticks] })
}

/// The first release, and its message of these items. The writer has no allocation limit.
fn storing(items: impl IntoIterator<Item = Value>) -> (Project, Vec<u8>) {
    let project = Project::new();
    project.release_all(both::<v1::Envelope, v1::Click>, "update");
    let writer = both::<v1::Envelope, v1::Click>().limits(Limits::new().max_allocation(usize::MAX)).build().unwrap();
    (project, writer.encode(&v1::Envelope { id: 1, items: Vec::from_iter(items) }).unwrap())
}

fn reader<E: Message, C: Message>(project: &Project, limits: Limits) -> Registry {
    both::<E, C>().history(&project.lock()).limits(limits).build().unwrap()
}

#[test]
fn the_check_makes_values_for_the_field() {
    let project = Project::new();
    let report = project.run(check(of::<v1::Envelope>().strict()), "update");
    assert!(report.is_ok() && report.warnings().len() == 0 && report.checked().eq(["Envelope"]), "{report}");
    assert_mentions(project.lock(), ["field items: Vec<tuplewire.Value>", "part tuplewire.Value"]);
}

#[test]
fn the_content_evolves_with_or_without_its_envelope() {
    let (project, message) = storing([click(1), Value::new(v1::Envelope { id: 2, items: vec![click(0)] })]);
    let registry = project.release_all(both::<v1::Envelope, v2::Click>, "update");
    let envelope: v1::Envelope = registry.decode(&message).unwrap();
    let arrived = format!("{:?}", envelope.items[0].downcast_ref::<v2::Click>().unwrap());
    assert_eq!(arrived, "Click { page: None, user: 300, is_first: true, ticks: [()] }");

    let registry = project.release_all(both::<v2::Envelope, v2::Click>, "update");
    let envelope: v2::Envelope = registry.decode_any(&message).unwrap().downcast().unwrap();
    let inner: &v2::Envelope = envelope.items[1].downcast_ref().unwrap();
    assert_eq!((inner.id, inner.items[0].downcast_ref::<v2::Click>().unwrap().user), (2, 300));

    let (mut damaged, at) = (message.clone(), message.len() - 2);
    damaged[at] = 2;
    let error = registry.decode::<v2::Envelope>(&damaged).unwrap_err();
    assert_eq!((&*error.path(), error.offset()), ("Envelope.items[1](Envelope).items[0](Click).is_first", Some(at)));
}

#[test]
fn an_unknown_version_is_unread_and_a_refused_one_is_an_error() {
    let (project, message) = storing([click(0)]);
    let without_history = both::<v1::Envelope, v2::Click>().build().unwrap();
    let envelope: v1::Envelope = without_history.decode(&message).unwrap();
    assert_eq!(envelope.items[0].unread().unwrap().reason().kind(), ErrorKind::UnknownSchema);
    assert_eq!(without_history.encode(&envelope).unwrap(), message);

    let registry = reader::<v1::Envelope, broken::Click>(&project, Limits::new());
    let error = registry.decode::<v1::Envelope>(&message).unwrap_err();
    assert_eq!((error.kind(), &*error.path()), (ErrorKind::Incompatible, "Envelope.items[0]"));
}

#[test]
fn old_versions_share_the_depth_limit() {
    let (project, message) = storing([Value::new(v1::Envelope { id: 2, items: vec![click(0)] })]);
    let read = |depth| reader::<v2::Envelope, v2::Click>(&project, Limits::new().max_depth(depth)).decode_any(&message);
    assert!(read(5).is_ok());
    assert_mentions(read(4).unwrap_err(), ["depth limit"]);
}

#[test]
fn what_old_versions_gain_or_drop_adds_up() {
    let limits = Limits::new().max_allocation(1 << 20);
    for (count, is_read) in [(2, true), (200, false)] {
        let (project, message) = storing((0..count).map(|_| click(0)));
        let gaining = reader::<v1::Envelope, noted::Click>(&project, limits).decode_any(&message);
        let (project, message) = storing((0..count).map(|_| click(100)));
        let dropping = reader::<v1::Envelope, lossy::Click>(&project, limits).decode_any(&message);
        let expected = (!is_read).then_some(ErrorKind::Limit);
        assert_eq!([gaining, dropping].map(|outcome| outcome.err().map(|error| error.kind())), [expected; 2]);
    }
}
