//! State is restored through the rules of evolution, and through migrations.

use tuplewire::{Codec, Error, Registry};
use tuplewire_tests::assert_mentions;

use crate::{NEVER, config, entries, store, with};

macro_rules! versions {
    ($($module:ident: $name:ident $fields:tt)*) => {$(
        mod $module {
            #[derive(tuplewire::Codec, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $name $fields
        }
    )*};
}

versions! {
    user1: User { pub id: u32 }
    user2: User { pub id: u64, pub tenant: Option<u8> }
    name1: Name { pub text: String }
    name2: Name { pub folded: Vec<u8> }
    sum1: Sum { pub euros: u32 }
    sum2: Sum { pub euros: u32, pub note: Option<String> }
    sum3: Sum { pub cents: u64 }
}

#[derive(Codec)]
struct NameV1 {
    text: String,
}

#[derive(Codec)]
struct SumV1 {
    euros: u32,
}

#[test]
fn keys_and_values_gain_fields_and_the_keys_are_placed_anew() {
    let directory = tempfile::tempdir().unwrap();
    let old = || with(Registry::builder().register::<user1::User>().register::<sum1::Sum>(), &directory);
    let set = |id, euros: Option<u32>| (user1::User { id }, euros.map(|euros| sum1::Sum { euros }));
    store(old(), 3, (0..100).map(|id| set(id, Some(1))).collect()).unwrap();
    store(old(), 3, vec![set(0, None), set(1, Some(2)), set(2, None), set(3, None)]).unwrap();
    store(old(), 3, vec![set(1, Some(3)), set(2, Some(4)), set(3, Some(9)), set(3, None)]).unwrap();

    let new = || with(Registry::builder().register::<user2::User>().register::<sum2::Sum>(), &directory);
    let entry = |(id, euros)| (user2::User { id, tenant: None }, sum2::Sum { euros, note: None });
    // The removals reach their keys only if those are in the tasks that the new hash picks.
    let removals = (50..100).map(|id| (entry((id, 0)).0, None::<sum2::Sum>)).collect();
    let expected = Vec::from_iter([(1, 3), (2, 4)].into_iter().chain((4..50).map(|id| (id, 1))).map(entry));
    assert_eq!(entries(store(new(), 3, removals)), expected);
    assert_eq!(entries(store::<user2::User, sum2::Sum>(new(), 3, Vec::new())), expected);
}

#[test]
fn a_type_that_cannot_be_read_stops_the_start_until_it_has_a_migration() {
    let directory = tempfile::tempdir().unwrap();
    let old = || with(Registry::builder().register::<sum1::Sum>(), &directory);
    store(old(), 1, (0..9u8).map(|key| (key, Some(sum1::Sum { euros: key.into() }))).collect()).unwrap();
    store(old(), 1, vec![(0u8, Some(sum1::Sum { euros: 9 }))]).unwrap();

    let plain = store::<u8, sum3::Sum>(with(Registry::builder().register::<sum3::Sum>(), &directory), 2, Vec::new());
    assert_mentions(plain.unwrap_err(), ["`store`", "the state `entries` cannot be restored", "state-0.tw", "cents"]);
    assert_mentions(
        store::<u8, String>(config(&directory, NEVER), 2, Vec::new()).unwrap_err(),
        ["`entries`", "String"],
    );

    // The value that it would refuse has been replaced since.
    let registry = Registry::builder().migration(|old: SumV1| match old.euros {
        0 => Err(Error::custom("no sum is zero")),
        euros => Ok(sum3::Sum { cents: u64::from(euros) * 100 }),
    });
    let found = entries::<u8, sum3::Sum>(store::<u8, sum3::Sum>(with(registry, &directory), 2, Vec::new()));
    assert_eq!(Vec::from_iter(found.iter().map(|(_, sum)| sum.cents / 100)), [9, 1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn two_keys_that_would_become_one_are_an_error_while_both_exist() {
    for tasks in [1, 4] {
        let directory = tempfile::tempdir().unwrap();
        let old = |changes: Vec<(String, Option<u8>)>| {
            let changes = changes.into_iter().map(|(text, value)| (name1::Name { text }, value)).collect();
            store(with(Registry::builder().register::<name1::Name>(), &directory), tasks, changes).unwrap();
        };
        let new = || {
            let fold = |old: NameV1| Ok(name2::Name { folded: old.text.to_lowercase().into() });
            store::<name2::Name, u8>(with(Registry::builder().migration(fold), &directory), 3, Vec::new())
        };
        old((0..60).map(|number| (format!("n{number}"), Some(1))).collect());
        old(vec![("N7".into(), Some(2))]);
        assert_mentions(new().unwrap_err(), ["two saved keys of the keyed state `entries`", "would become one `Name`"]);
        old(vec![("n7".into(), None)]);
        let found = entries::<name2::Name, u8>(new());
        assert!(found.len() == 60 && found.contains(&(name2::Name { folded: "n7".into() }, 2)));
    }
}

#[test]
fn a_saved_field_that_the_program_lacks_stops_the_start_unless_its_loss_is_allowed() {
    let directory = tempfile::tempdir().unwrap();
    let new = || with(Registry::builder().register::<sum2::Sum>(), &directory);
    let old = || with(Registry::builder().register::<sum1::Sum>(), &directory);
    let sum = sum2::Sum { euros: 1, note: Some("gift".to_owned()) };
    store(new(), 2, vec![(7u8, Some(sum.clone()))]).unwrap();

    let refusal = store::<u8, sum1::Sum>(old(), 2, Vec::new()).unwrap_err();
    assert_mentions(refusal, ["the state `entries`", "`Sum.note`", "allow_state_loss"]);
    assert_eq!(entries(store::<u8, sum2::Sum>(new(), 2, Vec::new())), [(7u8, sum)]);
    assert_eq!(
        entries(store::<u8, sum1::Sum>(old().allow_state_loss(true), 2, Vec::new())),
        [(7u8, sum1::Sum { euros: 1 })]
    );
}
