use serde::{Deserialize, Serialize};
use tuplewire::check::Check;
use tuplewire::check::FindingKind::{Breaking, Lock, Lossy};
use tuplewire::{Codec, Registry};

use crate::{Project, assert_finds, assert_green, of};

/// A check of one version of a struct.
macro_rules! version {
    ($(#[$attribute:meta])* $name:ident $fields:tt) => {{
        #[derive(Codec)]
        $(#[$attribute])*
        struct $name $fields
        of::<$name>()
    }};
}

fn released() -> Project {
    Project::released(version!(Person { age: i64, email: Option<String> }))
}

#[test]
fn breaking_and_lossy_changes_name_the_field_and_update_records_neither() {
    let (project, before) = (released(), released().text());
    let run = |check| project.run(check, "update");
    assert_finds(
        &run(version!(Person { age: i64, email: Option<String>, city: String })),
        Breaking,
        "Person.city",
        ["without a default", "allow:Person"],
    );
    assert_finds(
        &run(version!(Person { age: i16, email: Option<String> })),
        Breaking,
        "Person.age",
        ["was `i64`, is `i16`"],
    );
    assert_finds(
        &run(version!(Person { years: i16, email: Option<String> })),
        Breaking,
        "Person.years",
        ["without a default"],
    );
    assert_finds(
        &run(version!(Person { age: i64, mail: Option<String> })),
        Lossy,
        "Person.email",
        ["alias = \"email\""],
    );
    assert_finds(
        &run(version!(Human { age: i64, email: Option<String> })),
        Breaking,
        "Person",
        ["removed", "alias = \"Person\""],
    );
    assert_finds(&run(Check::new(&Registry::builder().build().unwrap())), Breaking, "Person", ["removed"]);
    assert_eq!(project.text(), before);
}

#[test]
fn allow_records_the_named_type_alone_and_keeps_its_history() {
    let (project, lossy) = (released(), || version!(Person { age: i64 }));
    assert!(!project.run(lossy(), "allow:Other").is_ok());
    assert_green(&project.run(lossy(), "Allow: Other, Person"));
    assert_green(&project.run(lossy(), ""));
    tuplewire_tests::assert_mentions(project.text(), ["  earlier ", "field email: Option<String>"]);
    let reused = version!(Person { age: i64, email: Option<u8> });
    assert_finds(&project.run(reused, "update"), Breaking, "Person.email", ["was `Option<String>`"]);
}

#[test]
fn dropping_a_default_or_an_alias_that_an_earlier_version_needs_is_breaking() {
    let project = released();
    assert_green(&project.run(
        version!(#[codec(alias = "Person")] Human { age: i64, email: Option<String>, #[codec(default)] rank: u8 }),
        "update",
    ));
    let no_default = version!(#[codec(alias = "Person")] Human { age: i64, email: Option<String>, rank: u8 });
    assert_finds(&project.run(no_default, "update"), Breaking, "Human.rank", ["without a default"]);
    let no_alias = version!(Human { age: i64, email: Option<String>, #[codec(default)] rank: u8 });
    assert_finds(&project.run(no_alias, "update"), Breaking, "Person", ["removed"]);
}

#[test]
fn an_id_is_not_reused_even_after_its_type_is_gone() {
    let project = Project::released(version!(
        #[codec(id = 5)]
        Old {}
    ));
    assert_green(&project.run(version!(Between {}), "allow:Old"));
    assert_finds(
        &project.run(
            version!(
                #[codec(id = 5)]
                New {}
            ),
            "allow:Between",
        ),
        Breaking,
        "New",
        ["reuses the ID 5 of `Old`"],
    );
}

#[test]
fn a_type_that_newly_reaches_the_fallback_is_shown() {
    let reaching =
        version!(Person { age: i64, email: Option<String>, #[codec(serde, default)] rank: u8 }).samples([1u8]);
    assert_finds(&released().run(reaching, ""), Lock, "", ["Person.rank: newly reaches the serde fallback"]);
}

#[test]
fn two_swapped_fields_of_a_fallback_type_are_breaking() {
    macro_rules! point {
        ($($field:ident),*) => {{
            #[derive(Codec, Serialize, Deserialize)]
            #[codec(serde)]
            struct Point { $($field: u8),* }
            of::<Point>().serde_samples([Point { x: 1, y: 2 }])
        }};
    }
    let project = Project::released(point!(x, y));
    assert_finds(&project.run(point!(y, x), "update"), Breaking, "Point", ["(x: u8, y: u8)", "(y: u8, x: u8)"]);
    assert_green(&project.run(point!(y, x), "allow:Point"));
    assert_green(&project.run(point!(y, x), ""));
}

#[test]
fn a_comment_or_an_equal_spelling_changes_nothing() {
    let commented = version!(
        /// Somebody.
        Person { age: isize, email: Option<Box<str>>, #[codec(skip)] _cache: u8 }
    );
    assert_green(&released().run(commented, ""));
}

#[test]
fn a_number_that_changes_its_type_deep_inside_the_fallback_is_breaking() {
    macro_rules! series {
        ($number:ty) => {{
            #[derive(Codec, Serialize, Deserialize)]
            #[codec(serde)]
            struct Series {
                points: Vec<Option<$number>>,
            }
            of::<Series>().serde_samples([Series { points: vec![Some(2)] }])
        }};
    }
    assert_finds(&Project::released(series!(u32)).run(series!(i32), "update"), Breaking, "Series", ["another value"]);
    let project = Project::released(version!(Row { #[codec(serde)] cells: Vec<u32> }).samples([vec![2u32]]));
    let signed = version!(Row { #[codec(serde)] cells: Vec<i32> }).samples([vec![2i32]]);
    assert_finds(&project.run(signed, "update"), Breaking, "Row.cells", ["was `Vec<u32>`, is `Vec<i32>`"]);
}
