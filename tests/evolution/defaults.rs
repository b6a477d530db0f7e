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

#[test]
fn a_recorded_default_that_panics_under_test_is_no_finding() {
    fn from_environment() -> u32 {
        panic!("set in production")
    }
    #[derive(tuplewire::Codec, Debug)]
    struct Job {
        id: u8,
        #[codec(default = from_environment)]
        retries: u32,
    }
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<three::Job>("update");
    project.downgrade();
    project.release::<Job>("");
    project.release::<Job>("update");

    let (project, _) = Project::storing(&bare::Job { id: 1 });
    assert_mentions(project.refusal(check_of::<Job>(), "Job.retries"), ["varying_default(\"Job.retries\")"]);
    project.pass(|| check_of::<Job>().varying_default("Job.retries"), "update");
    Project::storing(&bare::Job { id: 1 }).0.release::<Job>("allow:Job");
}

#[test]
fn a_default_that_moves_to_a_new_variant_is_a_finding() {
    versions! {
        old {
            #[derive(Default)] pub enum Kind { A, #[default] #[codec(other)] Unknown }
            pub struct Job { id: u8, #[codec(default)] kind: Kind }
        }
        moved {
            #[derive(Default)] pub enum Kind { A, #[codec(other)] Unknown, #[default] Premium }
            pub struct Job { id: u8, #[codec(default)] kind: Kind }
        }
        kept {
            #[derive(Default)] pub enum Kind { Premium, A, #[default] #[codec(other)] Unknown }
            pub struct Job { id: u8, #[codec(default)] kind: Kind }
        }
        removed {
            #[derive(Default)] pub enum Kind { #[default] A }
            pub struct Job { id: u8, #[codec(default)] kind: Kind }
        }
    }
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<old::Job>("update");
    assert_mentions(project.refusal(check_of::<moved::Job>(), "Job.kind"), ["its default was"]);
    assert_mentions(project.refusal(check_of::<removed::Job>(), "Job.kind"), ["its default was"]);
    project.release::<kept::Job>("update");
}

#[test]
fn a_default_is_guarded_while_the_version_of_its_codec_rises() {
    macro_rules! job {
        ($module:ident, $version:literal, $default:literal) => {
            mod $module {
                use tuplewire::{Codec, CodecFor, Reader, Result, Writer};

                #[derive(Codec, Debug)]
                pub struct Job {
                    id: u8,
                    #[codec(default = quota)]
                    quota: Option<Quota>,
                }
                #[derive(Codec, Debug)]
                #[codec(with = QuotaCodec)]
                pub struct Quota(u32);
                fn quota() -> Option<Quota> {
                    Some(Quota($default))
                }
                pub struct QuotaCodec;
                #[tuplewire::codec(carries(0), version = $version)]
                impl CodecFor<Quota> for QuotaCodec {
                    fn encode(quota: &Quota, out: &mut Writer) -> Result<()> {
                        out.put(&(quota.0 ^ $version))
                    }
                    fn decode(input: &mut Reader) -> Result<Quota> {
                        Ok(Quota(input.get::<u32>()? ^ input.version()))
                    }
                }
            }
        };
    }
    job!(old, 1, 3);
    job!(changed, 2, 9);
    job!(kept, 2, 3);
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<old::Job>("update");
    assert_mentions(project.refusal(check_of::<changed::Job>(), "Job.quota"), ["its default was"]);
    project.release::<kept::Job>("update");
}

#[test]
fn a_field_that_returns_must_have_its_old_default() {
    versions! {
        removed { pub struct Job { id: u8, note: Option<u8> } }
        other { pub struct Job {
            id: u8, note: Option<u8>, #[codec(alias = "retries", default = "super::number::<9>")] retries: u32
        } }
        same { pub struct Job {
            id: u8, note: Option<u8>, #[codec(alias = "retries", default = "super::number::<3>")] retries: u32
        } }
    }
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<three::Job>("update");
    project.release::<removed::Job>("allow:Job");
    assert_mentions(project.refusal(check_of::<other::Job>(), "Job.retries"), ["its default was 3, is 9"]);
    project.release::<same::Job>("update");

    // Here no message has ever got the old default.
    let (project, _) = Project::storing(&three::Job { id: 1, retries: 0 });
    project.release::<removed::Job>("allow:Job");
    project.release::<other::Job>("update");
}

#[test]
fn a_default_that_varied_is_guarded_again_once_another_function_gives_it() {
    static STEP: AtomicU32 = AtomicU32::new(1);
    fn clock() -> u32 {
        static NOW: AtomicU32 = AtomicU32::new(0);
        NOW.fetch_add(STEP.load(Ordering::Relaxed), Ordering::Relaxed)
    }
    #[derive(tuplewire::Codec, Debug)]
    struct Job {
        id: u8,
        #[codec(default = clock)]
        retries: u32,
    }
    let (project, _) = Project::storing(&bare::Job { id: 1 });
    project.release::<Job>("update");
    STEP.store(0, Ordering::Relaxed);
    project.release::<Job>("");
    project.release::<three::Job>("update");
    assert_mentions(project.refusal(check_of::<nine::Job>(), "Job.retries"), ["its default was 3, is 9"]);
}
