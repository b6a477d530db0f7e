//! A default is part of every stored message that lacks its field.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU32, Ordering};

use tuplewire::check::{Check, FindingKind};
use tuplewire::{ErrorKind, Limits, Registry};
use tuplewire_tests::assert_mentions;

use crate::project::{Project, check_of, of};

fn number<const N: u32>() -> u32 {
    N
}

fn serial() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

versions! {
    bare { pub struct Job { pub id: u8 } }
    three { pub struct Job { pub id: u8, #[codec(default = "super::number::<3>")] pub retries: u32 } }
    nine { pub struct Job { id: u8, #[codec(default = "super::number::<9>")] retries: u32 } }
    counted { pub struct Job { id: u8, #[codec(default = "super::serial")] retries: u32 } }
}

#[test]
fn a_changed_default_is_a_finding_if_stored_messages_lack_the_field() {
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<three::Job>("update");
    assert_mentions(project.refusal(check_of::<nine::Job>(), "Job.retries"), ["its default was 3, is 9"]);
    assert_mentions(project.refusal(check_of::<counted::Job>(), "Job.retries"), ["was 3, and now varies"]);
    project.release::<nine::Job>("allow:Job");

    let (project, _) = Project::storing(&three::Job { id: 1, retries: 0 });
    project.release::<nine::Job>("update");
}

#[test]
fn an_option_that_gains_a_default_changes_what_stored_messages_mean() {
    fn some() -> Option<u8> {
        Some(1)
    }
    #[derive(tuplewire::Codec, Debug)]
    struct Job {
        id: u8,
        #[codec(default = some)]
        limit: Option<u8>,
    }
    versions! { optional { pub struct Job { id: u8, limit: Option<u8> } } }
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<optional::Job>("update");
    assert_mentions(project.refusal(check_of::<Job>(), "Job.limit"), ["its default was"]);
}

#[test]
fn a_default_that_is_no_constant_keeps_the_lock_stable() {
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<counted::Job>("update");
    assert_mentions(project.lock(), ["field retries: u32 | default varies"]);
}

/// Such as today's date, which stands still while the check runs.
#[test]
fn a_default_that_changes_slowly_can_be_declared() {
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<three::Job>("update");
    assert_mentions(project.refusal(check_of::<nine::Job>(), "Job.retries"), ["varying_default(\"Job.retries\")"]);
    project.pass(|| check_of::<nine::Job>().varying_default("Job.retries"), "update");
    project.pass(|| check_of::<three::Job>().varying_default("Job.retries"), "");

    let report = project.run(check_of::<three::Job>().varying_default("Job.retry"), "");
    assert_eq!(report.findings()[0].kind(), FindingKind::Unchecked);
    assert_mentions(report, ["no field with a `default`", "`Job.retries`"]);
}

#[test]
fn the_order_of_a_hash_set_is_no_change_of_a_default() {
    fn tags() -> HashSet<u32> {
        (0..20).collect()
    }
    #[derive(tuplewire::Codec, Debug)]
    struct Job {
        id: u8,
        #[codec(default = tags)]
        tags: HashSet<u32>,
    }
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<Job>("update");
    assert_mentions(project.lock(), ["default = 14000102"]);
}

#[test]
fn a_default_that_cannot_be_written_is_a_finding() {
    fn unfinished() -> u8 {
        panic!("no default yet")
    }
    #[derive(tuplewire::Codec, Debug)]
    struct Job {
        id: u8,
        #[codec(default = unfinished)]
        rank: u8,
    }
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    assert_mentions(project.refusal(check_of::<Job>(), "Job.rank"), ["cannot be written (it panics)"]);
}

#[test]
fn a_borrowed_field_takes_a_default_that_is_not_empty() {
    fn unnamed() -> &'static str {
        "unnamed"
    }
    #[derive(tuplewire::Codec)]
    struct Job<'a> {
        #[codec(default = unnamed)]
        name: &'a str,
        id: u8,
    }
    let (project, message) = Project::storing(&bare::Job { id: 1 });
    let builder = || Registry::builder().register::<Job>();
    project.pass(|| Check::new(&builder().build().unwrap()), "update");
    let job: Job = builder().history(&project.lock()).build().unwrap().decode(&message).unwrap();
    assert_eq!((job.name, job.id), ("unnamed", 1));
}

#[test]
fn what_defaults_add_to_an_old_message_counts_as_memory_and_not_as_size() {
    fn text() -> String {
        "x".repeat(100)
    }
    #[derive(tuplewire::Codec, Debug)]
    struct Job {
        id: u8,
        #[codec(default = text)]
        text: String,
    }
    let (project, message) = Project::storing(&Vec::from_iter((0..1 << 20).map(|_| bare::Job { id: 1 })));
    let read = |limits| of::<Vec<Job>>().history(&project.lock()).limits(limits).build()?.decode::<Vec<Job>>(&message);
    assert_eq!(read(Limits::new()).unwrap()[(1 << 20) - 1].text, text());
    let error = read(Limits::new().max_allocation(64 << 20)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert_mentions(error, ["max_allocation"]);
}
