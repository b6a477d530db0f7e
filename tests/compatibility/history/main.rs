//! One project's lock file in each format, and messages of its earlier releases. Never change the stored files.

#[allow(dead_code)]
mod versions;

use tuplewire::check::{Check, LockMode};
use tuplewire::{Registry, RegistryBuilder};
use tuplewire_tests::assert_mentions;
use versions::third::{Id, Purchase, State};

const FORMAT_1: &str = include_str!("format1.lock");
const FORMAT_2: &str = include_str!("format2.lock");

fn builder() -> RegistryBuilder {
    Registry::builder().register::<Purchase>().register::<(String, u64)>().register::<Result<State, u8>>()
}

/// The file after a check that must pass.
#[track_caller]
fn checked(lock: &str, mode: LockMode) -> String {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&file, lock).unwrap();
    Check::new(&builder().build().unwrap()).lock_mode(mode).assert(&file);
    std::fs::read_to_string(&file).unwrap()
}

fn message(name: &str) -> Vec<u8> {
    let mut lines = include_str!("messages.hex").lines().filter_map(|line| line.split_once(' '));
    hex::decode(lines.find(|(label, _)| *label == name).unwrap().1).unwrap()
}

#[track_caller]
fn assert_reads_orders(lock: &str) {
    let registry = builder().history(lock).build().unwrap();
    let read = |name| format!("{:?}", registry.decode::<Purchase>(&message(name)).unwrap());
    assert_eq!(
        read("first-order"),
        "Purchase { state: Shipped, id: Id(70000), price: None, net: Some(20), retries: 3, buyer: None }"
    );
    assert_eq!(
        read("second-order"),
        "Purchase { state: Open, id: Id(1099511627776), price: None, net: Some(30), retries: 1, buyer: None }"
    );
    assert_eq!(format!("{:?}", registry.decode::<Result<State, u8>>(&message("first-result")).unwrap()), "Ok(Shipped)");
}

#[test]
fn format_1_passes_unchanged_and_its_messages_read() {
    assert_eq!(checked(FORMAT_1, LockMode::Compare), FORMAT_1);
    assert_reads_orders(FORMAT_1);
}

#[test]
fn format_1_becomes_format_2_at_the_next_update_and_loses_no_version() {
    let updated = checked(FORMAT_1, LockMode::Update);
    assert_mentions(&updated, ["tuplewire-lock 2", "field net: Option<u32> | is price", "| is price#2"]);
    assert_eq!(checked(&updated, LockMode::Update), updated);
    assert_reads_orders(&updated);
}

#[test]
fn format_2_passes_unchanged_and_its_messages_read() {
    assert_eq!(checked(FORMAT_2, LockMode::Compare), FORMAT_2);
    assert_reads_orders(FORMAT_2);
    let registry = builder().history(FORMAT_2).build().unwrap();
    assert_eq!(registry.decode::<Id>(&message("first-id")).unwrap().0, 70_000);
    assert_eq!(registry.decode::<(String, u64)>(&message("first-pair")).unwrap(), ("a".to_owned(), 7));
}

#[test]
fn a_line_that_a_later_release_may_add_is_skipped_and_kept() {
    let later = FORMAT_2
        .replace("lock 2\n", "lock 2\n+ owner billing\n")
        .replace("    release 3\n", "    release 3\n    + unit cents\n");
    assert_mentions(&later, ["+ owner billing", "+ unit cents"]);
    assert_eq!(checked(&later, LockMode::Update), later);
    assert_reads_orders(&later);
}
