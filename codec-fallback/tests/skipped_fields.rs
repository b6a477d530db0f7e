//! A difference in a `#[serde(skip)]` field is sent, with one warning.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tracing::{Event, Metadata, Subscriber, field, span};

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Subscriber for Log {
    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &field::Field, text: &dyn fmt::Debug| self.0.lock().unwrap().push(format!("{text:?}")));
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}

/// Sends a value twice as CBOR, or by the given way, and gives the warnings about skipped fields.
macro_rules! warnings {
    ($type:ty, $value:expr) => { warnings!($type, $value, serde(self_describing)) };
    ($type:ty, $value:expr, $($way:tt)*) => {{
        #[derive(tuplewire::Codec)]
        struct Message(#[codec($($way)*)] $type);

        let message = Message($value);
        let log = Log::default();
        tracing::subscriber::with_default(log.clone(), || {
            for _ in 0..2 {
                tuplewire::to_vec(&message).unwrap();
            }
        });
        let lines = log.0.lock().unwrap();
        Vec::from_iter(lines.iter().filter(|line| line.contains("#[serde(skip)]")).cloned())
    }};
}

#[track_caller]
fn assert_one(warnings: Vec<String>, part: &str) {
    assert!(matches!(&warnings[..], [warning] if warning.contains(part)), "{part:?} is not alone in {warnings:?}");
}

macro_rules! serde_types {
    ($($item:item)*) => { $(#[derive(Serialize, Deserialize, Debug, PartialEq)] $item)* };
}

#[derive(Debug, Default, PartialEq)]
enum State {
    #[default]
    Idle,
    Busy(u8),
}

fn seven() -> u8 {
    7
}

#[test]
fn the_warning_names_the_field_once_and_ends_with_the_skip() {
    serde_types! {
        struct Before { name: String, #[serde(skip)] visits: u32 }
        struct After { name: String, visits: u32 }
    }
    assert!(warnings!(Before, Before { name: "a".into(), visits: 0 }, serde).is_empty());
    assert_one(warnings!(Before, Before { name: "a".into(), visits: 3 }, serde), "without `Before.visits`");
    assert!(warnings!(After, After { name: "a".into(), visits: 3 }, serde).is_empty());
}

#[test]
fn without_debug_the_warning_asks_for_it() {
    #[derive(Serialize, Deserialize, PartialEq)]
    struct Plain(u8, #[serde(skip)] u32);

    #[derive(Serialize, Deserialize, PartialEq)]
    struct Flat {
        #[serde(skip)]
        visits: u8,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }

    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Shown(u8, #[serde(skip)] u32);

    assert_one(warnings!(Plain, Plain(1, 2), serde), "derive `Debug`");
    assert_one(warnings!(Flat, Flat { visits: 1, rest: [("k".to_owned(), 1)].into() }), "derive `Debug`");
    assert_one(warnings!(Shown, Shown(1, 2), serde), "`Shown.1`");
}

#[test]
fn a_hand_written_debug_may_show_a_skipped_field_in_any_form() {
    #[derive(Serialize, Deserialize, PartialEq)]
    struct User {
        id: u8,
        #[serde(skip)]
        visits: u32,
    }

    impl fmt::Debug for User {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "user {}, seen {} times", self.id, self.visits)
        }
    }

    assert_one(warnings!(User, User { id: 1, visits: 3 }, serde), "derive `Debug`");
    assert_one(warnings!(Vec<User>, vec![User { id: 1, visits: 3 }]), "derive `Debug`");
}

#[test]
fn a_field_that_a_conversion_drops_warns_until_it_is_written() {
    serde_types! {
        #[derive(Clone)] #[serde(from = "u8", into = "u8")] struct Before { id: u8, visits: u8 }
        #[derive(Clone)] #[serde(from = "(u8, u8)", into = "(u8, u8)")] struct After { id: u8, visits: u8 }
    }

    impl From<u8> for Before {
        fn from(id: u8) -> Self {
            Self { id, visits: 0 }
        }
    }

    impl From<Before> for u8 {
        fn from(user: Before) -> Self {
            user.id
        }
    }

    impl From<(u8, u8)> for After {
        fn from((id, visits): (u8, u8)) -> Self {
            Self { id, visits }
        }
    }

    impl From<After> for (u8, u8) {
        fn from(user: After) -> Self {
            (user.id, user.visits)
        }
    }

    assert_one(warnings!(Before, Before { id: 1, visits: 3 }, serde), "have `Serialize` write it");
    assert!(warnings!(After, After { id: 1, visits: 3 }, serde).is_empty());
}

#[test]
fn a_skipped_field_is_found_under_each_of_serdes_attributes() {
    serde_types! {
        #[serde(rename = "other", rename_all = "SCREAMING-KEBAB-CASE")]
        struct Renamed { first_name: u8, #[serde(rename = "x")] last_name: u8, #[serde(skip)] state: State }
        struct Tuple(#[serde(skip)] State, u8, #[serde(skip, default = "seven")] u8);
        #[serde(transparent)] struct Transparent { id: u8, #[serde(skip)] visits: u8 }
        struct WrittenOnly { id: u8, #[serde(skip_serializing, default = "seven")] secret: u8 }
        struct Flat { #[serde(skip)] state: State, #[serde(flatten)] rest: HashMap<String, u8> }
        struct Inner { id: u8, #[serde(skip, default = "seven")] visits: u8 }
        struct Outer { #[serde(flatten)] inner: Inner }
        enum External { Job { id: u8, #[serde(skip)] state: State } }
        #[serde(tag = "kind")] enum Internal { Job { id: u8, #[serde(skip)] state: State } }
        #[serde(tag = "kind")] enum Alone { Job { #[serde(skip)] visits: u8 } }
        #[serde(tag = "t", content = "c")] enum Adjacent { Job { id: u8, #[serde(skip)] state: State } }
        #[serde(untagged)] enum Untagged { Job { id: u8, #[serde(skip)] state: State } }
    }
    const BUSY: State = State::Busy(3);
    assert_one(warnings!(Renamed, Renamed { first_name: 1, last_name: 2, state: BUSY }), "`Renamed.state`");
    assert_one(warnings!(Tuple, Tuple(BUSY, 1, 2)), "`Tuple.");
    assert_one(warnings!(Transparent, Transparent { id: 1, visits: 2 }), "`Transparent.visits`");
    assert_one(warnings!(WrittenOnly, WrittenOnly { id: 1, secret: 2 }), "`WrittenOnly.secret`");
    let rest = (0..9).map(|key| (format!("key {key}"), key)).collect();
    assert_one(warnings!(Flat, Flat { state: BUSY, rest }), "`Flat.state`");
    assert_one(warnings!(Option<Flat>, Some(Flat { state: BUSY, rest: HashMap::new() })), "`Flat.state`");
    assert_one(warnings!(Outer, Outer { inner: Inner { id: 1, visits: 2 } }), "`Inner.visits`");
    assert_one(warnings!(External, External::Job { id: 1, state: BUSY }), "`Job.state`");
    assert_one(warnings!(Internal, Internal::Job { id: 1, state: BUSY }), "`Job.state`");
    assert_one(warnings!(Alone, Alone::Job { visits: 1 }), "`Job.visits`");
    assert_one(warnings!(Adjacent, Adjacent::Job { id: 1, state: BUSY }), "`Job.state`");
    assert_one(warnings!(Untagged, Untagged::Job { id: 1, state: BUSY }), "`Job.state`");
    let many = (0..50).map(|id| (id, vec![Inner { id, visits: id }])).collect();
    assert_one(warnings!(HashMap<u8, Vec<Inner>>, many, serde), "`Inner.visits`");
}

#[test]
fn a_skipped_field_may_hold_a_clock_or_a_cycle() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Timed(u8, #[serde(skip, default = "Instant::now")] Instant);

    #[derive(Serialize, Deserialize, Debug)]
    struct Node {
        id: u8,
        #[serde(skip)]
        parent: RefCell<Option<Rc<Node>>>,
    }

    let earlier = Instant::now() - std::time::Duration::from_secs(1);
    assert_one(warnings!(Timed, Timed(1, earlier), serde), "`Timed.1`");
    let parent = Rc::new(Node { id: 1, parent: None.into() });
    parent.parent.replace(Some(parent.clone()));
    assert_one(warnings!(Node, Node { id: 2, parent: Some(parent.clone()).into() }, serde), "`Node.parent`");
    parent.parent.take();
}

#[test]
fn a_skipped_field_is_not_read_to_its_end() {
    #[derive(Default)]
    struct Endless(bool);

    impl fmt::Debug for Endless {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            if self.0 { (0..).try_for_each(|item: u64| write!(f, "{item} ")) } else { f.write_str("empty") }
        }
    }

    #[derive(Serialize, Deserialize, Debug)]
    struct Cached {
        id: u8,
        #[serde(skip)]
        _cache: Endless,
    }

    assert_one(warnings!(Cached, Cached { id: 1, _cache: Endless(true) }, serde), "`Cached._cache`");
}
