//! A binary that is given a newer lock file refuses only what it cannot represent.

use std::collections::{BTreeMap, BTreeSet};

use tuplewire::ErrorKind;
use tuplewire::check::{Check, Compatibility, FindingKind};
use tuplewire_tests::assert_mentions;

use crate::project::{Project, check_of, encode, of};

#[test]
fn a_variant_that_the_reader_lacks_fails_only_the_messages_that_hold_it() {
    versions! {
        old { pub enum E { A, B(u8) } }
        new { pub enum E { A, C, B(u8) } }
        prepared { pub enum E { A, B(u8), #[codec(other)] Unknown } }
    }
    let (project, _) = Project::storing(&vec![old::E::A]);
    project.release::<Vec<new::E>>("update");
    assert_eq!(project.read::<Vec<old::E>>(&encode(&vec![new::E::B(2), new::E::A])).unwrap(), "[B(2), A]");
    let holds_it = encode(&vec![new::E::A, new::E::C]);
    let error = project.read::<Vec<old::E>>(&holds_it).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Incompatible);
    assert_mentions(error, ["[1]", "`E::C`: added in a newer version", "upgrade the reader", "#[codec(other)]"]);
    assert_eq!(project.read::<Vec<prepared::E>>(&holds_it).unwrap(), "[A, Unknown]");
}

#[test]
fn a_widened_field_fails_only_the_values_that_do_not_fit() {
    versions! {
        old { pub struct S { pub count: u8, pub name: char } }
        new { pub struct S { pub count: Option<u64>, pub name: String } }
    }
    let (project, _) = Project::storing(&old::S { count: 0, name: 'a' });
    project.release::<new::S>("update");
    let read = |count, name: &str| project.read::<old::S>(&encode(&new::S { count, name: name.to_owned() }));
    assert_eq!(read(Some(255), "é").unwrap(), "S { count: 255, name: 'é' }");
    assert_mentions(read(Some(256), "a").unwrap_err(), ["S.count", "256", "upgrade"]);
    assert_mentions(read(None, "a").unwrap_err(), ["S.count", "`None`", "upgrade"]);
    assert_mentions(read(Some(1), "ab").unwrap_err(), ["S.name", "upgrade"]);
}

versions! {
    few { #[derive(PartialEq, Eq, PartialOrd, Ord)] pub enum Tag { A, #[codec(other)] Unknown } }
    many { #[derive(PartialEq, Eq, PartialOrd, Ord)] pub enum Tag { A, #[codec(other)] Unknown, B, C } }
}

#[test]
fn a_set_merges_the_items_that_become_equal_and_counts_them() {
    let (project, _) = Project::storing(&BTreeSet::<few::Tag>::new());
    project.release::<BTreeSet<many::Tag>>("update");
    let registry = project.registry::<BTreeSet<few::Tag>>();
    let tags: BTreeSet<few::Tag> =
        registry.decode(&encode(&BTreeSet::from([many::Tag::A, many::Tag::B, many::Tag::C]))).unwrap();
    assert_eq!(tags, [few::Tag::A, few::Tag::Unknown].into());
    assert_eq!(registry.dropped_fields(), [("Tag::B".to_owned(), 1), ("Tag::C".to_owned(), 1)].into());
}

#[test]
fn keys_of_a_map_that_can_become_equal_are_breaking() {
    versions! {
        old { pub struct Totals { pub by_tag: std::collections::BTreeMap<super::many::Tag, u8> } }
        new { pub struct Totals { by_tag: std::collections::BTreeMap<super::few::Tag, u8> } }
    }
    let totals = |tags: Vec<_>| old::Totals { by_tag: BTreeMap::from_iter(tags.into_iter().zip(1..)) };
    let (project, message) = Project::storing(&totals(vec![many::Tag::B, many::Tag::C]));
    assert_mentions(project.refusal(check_of::<new::Totals>(), "Totals.by_tag"), ["two keys that become equal"]);
    project.release::<new::Totals>("allow:Totals,Tag");
    let error = project.read::<new::Totals>(&message).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Incompatible);
    assert_mentions(error, ["Totals.by_tag[1]", "two keys of the map are equal"]);
    let one = encode(&totals(vec![many::Tag::B]));
    assert_eq!(project.read::<new::Totals>(&one).unwrap(), "Totals { by_tag: {Unknown: 1} }");
}

versions! {
    first { pub struct Order { pub state: State } pub enum State { Open } pub enum Log { Line } }
    new_state { pub struct Order { state: State } pub enum State { Open, Closed } }
    new_log { pub enum Log { Line, Metric } }
    optional { pub struct Order { state: super::first::State, note: Option<String> } }
    required { pub struct Order { state: super::first::State, note: String } }
}

#[test]
fn the_check_can_demand_that_old_readers_keep_working() {
    let released = || Project::storing(&first::Order { state: first::State::Open }).0;
    for demand in [Compatibility::Forward, Compatibility::Both] {
        let finding = released().refusal(check_of::<new_state::Order>().compatibility(demand), "State::Closed");
        assert_mentions(finding, ["breaking for old readers", "allow:State", "upgrade the readers first"]);
        released().pass(|| check_of::<new_state::Order>().compatibility(demand), "allow:State");
        released().pass(|| check_of::<optional::Order>().compatibility(demand), "update");
    }
    released().release::<new_state::Order>("update");
    released().refusal(check_of::<required::Order>().compatibility(Compatibility::Both), "Order.note");
    released().pass(|| check_of::<required::Order>().compatibility(Compatibility::Forward), "update");
}

#[test]
fn a_demand_for_one_type_covers_what_it_holds_and_no_other() {
    let demanding = |builder: tuplewire::RegistryBuilder| {
        Check::new(&builder.build().unwrap()).compatibility_of("Order", Compatibility::Both)
    };
    let project = Project::new();
    project.pass(|| demanding(of::<first::Order>().register::<first::Log>()), "update");
    project.refusal(demanding(of::<new_state::Order>().register::<first::Log>()), "State::Closed");
    project.pass(|| demanding(of::<first::Order>().register::<new_log::Log>()), "update");

    let misspelled = demanding(of::<first::Order>().register::<new_log::Log>());
    let report = project.run(misspelled.compatibility_of("Ordre", Compatibility::Both), "");
    assert_eq!(report.findings()[0].kind(), FindingKind::Unchecked);
    assert_mentions(report, ["Ordre: has a compatibility", "`Order`"]);
}

#[test]
fn a_message_type_that_is_replaced_breaks_old_readers_and_one_that_is_only_removed_does_not() {
    versions! {
        old { pub struct Person(pub u8); }
        renamed { pub struct Human(u8); }
        aliased { #[codec(alias = "Person")] pub struct Human(u8); }
    }
    let forward = |check: Check| check.compatibility(Compatibility::Forward);
    let (project, _) = Project::storing(&(String::new(), 1u32));
    assert_mentions(project.refusal(forward(check_of::<(String, bool)>()), "(String, u32)"), ["for old readers"]);

    let (project, _) = Project::storing(&old::Person(1));
    assert_mentions(project.refusal(forward(check_of::<renamed::Human>()), "Person"), ["for old readers"]);
    project.pass(|| forward(check_of::<aliased::Human>()), "update");
    assert_mentions(project.refusal(forward(check_of::<renamed::Human>()), "Person"), ["for old readers"]);

    let project = Project::new();
    project.release_all(|| of::<old::Person>().register::<first::Log>(), "update");
    project.pass(|| forward(check_of::<first::Log>()), "update");
}
