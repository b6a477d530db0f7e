use tuplewire::check::Check;
use tuplewire::check::FindingKind::Lock;
use tuplewire::{Codec, Registry};
use tuplewire_tests::assert_mentions;

use crate::{Project, assert_finds, assert_green, of};

#[derive(Codec)]
struct Before {
    a: u8,
}

#[derive(Codec)]
#[codec(name = "Before")]
struct After {
    a: u8,
    b: Option<u8>,
}

#[test]
fn a_missing_or_stale_lock_fails_with_the_difference_and_updating_twice_changes_nothing() {
    let project = Project::new();
    assert_finds(&project.run(of::<Before>(), ""), Lock, "", ["is missing", "TUPLEWIRE_LOCK=update"]);
    assert_green(&project.run(of::<Before>(), "update"));
    assert_finds(
        &project.run(of::<After>(), ""),
        Lock,
        "",
        ["out of date", "Before.b: added", "+    field b: Option<u8>"],
    );
    assert_green(&project.run(of::<After>(), "update"));
    let once = project.text();
    assert_green(&project.run(of::<After>(), "update"));
    assert_eq!(project.text(), once);
    assert_mentions("yes".parse::<tuplewire::check::LockMode>().unwrap_err(), ["must be `update` or"]);
}

#[test]
fn line_ends_and_spaces_mean_nothing_and_damage_is_explained_and_never_overwritten() {
    let project = Project::released(of::<Before>());
    let clean = project.text();
    let run_on = |text: String| {
        std::fs::write(project.lock(), &text)
            .map(|()| project.run(of::<Before>(), "update"))
            .inspect(|_| assert_eq!(project.text(), text))
    };
    assert_green(&run_on(format!("\u{feff}{}", clean.replace('\n', " \r\n\r\n").replace("    ", "\t"))).unwrap());
    let damaged = [
        (format!("{clean}<<<<<<< HEAD\n"), "merge conflict"),
        (clean.replace("a: u8", "a: u16"), "does not match its fingerprint"),
        (clean.replace("lock 2", "lock 3"), "upgrade tuplewire"),
    ];
    damaged.into_iter().for_each(|(text, part)| assert_finds(&run_on(text).unwrap(), Lock, "", [part]));
}

#[test]
fn assert_registry_panics_with_the_findings() {
    let (registry, project) = (Registry::builder().register::<Before>().build().unwrap(), Project::new());
    std::fs::write(project.lock(), "nonsense").unwrap();
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        tuplewire::check::assert_registry(&registry, project.lock())
    }));
    assert_mentions(panic.unwrap_err().downcast_ref::<String>().unwrap(), ["line 1"]);
}

#[test]
fn the_runtimes_own_messages_are_guarded_and_never_need_the_fallback() {
    let _keeps_the_crate_linked = tuplewire::topology::is_worker();
    let registry = Registry::builder().linked_from(["tuplewire-topology"]).strict().build().unwrap();
    assert!(registry.types().len() > 5);
    Check::new(&registry).assert(concat!(env!("CARGO_MANIFEST_DIR"), "/../topology/codec.lock"));
}

#[test]
fn an_empty_registry_is_no_pass() {
    let report = Project::new().run(Check::new(&Registry::builder().build().unwrap()), "update");
    assert_finds(&report, tuplewire::check::FindingKind::Unchecked, "", ["no types"]);
}

#[test]
fn a_project_starts_with_an_empty_file_as_its_history() {
    let project = Project::new();
    std::fs::write(project.lock(), "").unwrap();
    let check = || Check::new(&Registry::builder().register::<Before>().history(&project.text()).build().unwrap());
    assert_finds(&project.run(check(), ""), Lock, "", ["is out of date"]);
    assert_green(&project.run(check(), "update"));
    assert_green(&project.run(check(), ""));
}
