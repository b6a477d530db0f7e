use tuplewire_tests::assert_mentions;

use crate::program::{Program, start};

const WHOLE: &str = "Person { age: 100, student: Student { name: \"xiaoxi\" }, array_list: [\"ArrayList中的xiaoxi\"], linked_list: [\"linkedList中的xiaoxi\"] }\n";

fn person(arguments: &str) -> Program {
    start(env!("CARGO_BIN_EXE_person"), arguments.split(' '))
}

fn output(program: &str) -> String {
    start(program, [""; 0]).succeeds()
}

#[test]
fn the_person_arrives_equal_and_only_the_fallback_warns() {
    for (way, warnings) in [("derived", 0), ("fallback", 1)] {
        let mut program = person(way);
        assert_eq!(
            (&*program.succeeds(), program.stderr().matches("`Student` travels by the serde fallback").count()),
            (WHOLE, warnings)
        );
    }
}

#[test]
fn an_unregistered_person_and_a_strict_registry_are_refused() {
    assert_mentions(person("unregistered").fails(), ["cannot emit", "`Person` is not registered"]);
    assert_mentions(person("strict").fails(), ["Person.student: Student"]);
}

#[test]
fn omitted_fields_are_missing_with_one_worker_as_with_ten() {
    for workers in [1, 2, 10] {
        let seen = person(&format!("hand-written --workers {workers}")).succeeds();
        assert_eq!(
            seen,
            "Person { age: 100, student: Student { name: \"xiaoxi\" }, array_list: [], linked_list: [] }\n"
        );
    }
}

#[test]
fn three_ways_have_their_sizes() {
    assert_mentions(
        output(env!("CARGO_BIN_EXE_three_ways")),
        ["derived         65", "hand-written    67", "fallback        66"],
    );
}

#[test]
fn replays_leave_the_counts_exact() {
    assert!(output(env!("CARGO_BIN_EXE_reliable_word_count")).starts_with("160\tthe\n100\ta\n"));
}

#[test]
fn the_table_of_groupings_shows_who_got_each_word() {
    let table = output(env!("CARGO_BIN_EXE_groupings")).replace("  ", "|");
    let cells =
        |line: &str| line.split('|').map(str::trim).filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("|");
    let table: Vec<_> = table.lines().map(cells).collect();
    assert_mentions(
        table.join("\n"),
        [
            "shuffle|ant crab|bee ant|ant bee\n",
            "custom|ant bee ant ant bee|crab",
            "\nfields|crab|ant bee ant ant bee\n",
        ],
    );
}

#[test]
fn a_person_makes_the_trip_through_kafka() {
    assert_mentions(
        output(env!("CARGO_BIN_EXE_kafka")),
        ["offset: 0, timestamp: Some(", "read Some(Person { age: 100, name: \"xiaoxi\" })"],
    );
}

#[test]
fn three_versions_read_one_anothers_messages() {
    let (directory, lock) =
        (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/evolution/codec.lock"));
    let versions =
        [env!("CARGO_BIN_EXE_evolution_v1"), env!("CARGO_BIN_EXE_evolution_v2"), env!("CARGO_BIN_EXE_evolution_v3")];
    let round = || versions.map(|version| start(version, [directory.path(), lock.as_ref()]).succeeds()).concat();
    round();
    let expected = r#"v1 reads v1: Person { name: "first", age: 1 }
v1 reads v2: Person { name: "second", age: 2 }
v1 reads v3: Person { name: "third", age: 3 }
v2 reads v1: Person { name: "first", email: None, age: 1, tags: [] }
v2 reads v2: Person { name: "second", email: Some("second@example.org"), age: 2, tags: ["new"] }
v2 reads v3: Person { name: "third", email: None, age: 3, tags: ["newer"] }
v3 reads v1: Person { age: 1, full_name: "first", tags: [] }
v3 reads v2: Person { age: 2, full_name: "second", tags: ["new"] }
v3 reads v3: Person { age: 3, full_name: "third", tags: ["newer"] }
"#;
    assert_eq!(round(), expected);
}

#[test]
fn orders_are_joined_with_the_payments_within_their_interval() {
    let printed = output(env!("CARGO_BIN_EXE_join"));
    assert_eq!(
        tuplewire_tests::sorted(printed.lines()),
        ["order 1: paid", "order 2: not paid in time", "order 3: paid"]
    );
}
