use std::collections::{BinaryHeap, HashMap, HashSet};

use proptest::prelude::*;
use tuplewire::check::FindingKind::{Breaking, RoundTrip, Unchecked};
use tuplewire::check::{Check, Report};
use tuplewire::{Codec, CodecFor, Error, Reader, Registry, Result, Writer};

use crate::{Project, assert_finds, assert_green, of};

#[derive(Codec, Clone, Debug, Default, PartialEq)]
struct Inner {
    tags: HashMap<String, Option<u8>>,
    flag: bool,
}

#[derive(Codec, Clone, Debug, Default, PartialEq)]
struct Visit {
    from: u64,
    to: u64,
    inner: Inner,
    cache: u8,
}

/// A version of one codec, and a check of it.
macro_rules! codec {
    ($($lists:meta),*; |$visit:ident| $written:expr, |$input:ident| $read:expr) => {{
        struct VisitCodec;
        #[tuplewire::codec($($lists),*)]
        impl CodecFor<Visit> for VisitCodec {
            fn encode($visit: &Visit, out: &mut Writer) -> Result<()> {
                out.put(&$written)
            }
            fn decode($input: &mut Reader) -> Result<Visit> {
                let (from, to, inner) = $read;
                Ok(Visit { from, to, inner, cache: 0 })
            }
        }
        Check::new(&Registry::builder().register_with::<Visit, VisitCodec>().register::<Vec<Visit>>().build().unwrap())
    }};
    (|$($rest:tt)*) => { codec!(carries(from, to, inner), omits(cache); |$($rest)*) };
}

fn sound() -> Check {
    codec!(|it| (it.from, it.to, &it.inner), |input| input.get()?)
}

fn first_run(check: Check) -> Report {
    Project::new().run(check, "update")
}

#[test]
fn a_field_that_is_listed_and_lost_swapped_or_cut_is_named_with_the_simplest_value() {
    let lost = first_run(codec!(|it| (it.from, &it.inner), |input| (input.get()?, 0, input.get()?)));
    assert_finds(&lost, RoundTrip, "Visit.to", ["1 arrives as 0", "`VisitCodec` must"]);
    assert!(!lost.checked().any(|name| name == "Visit"));
    let swapped = first_run(codec!(|it| (it.to, it.from, &it.inner), |input| input.get()?));
    assert_finds(&swapped, RoundTrip, "Visit.from", ["0 arrives as 1"]);
    let cut = first_run(codec!(|it| (it.from as u32, it.to, &it.inner), |input| input.get()?));
    assert_finds(&cut, RoundTrip, "Visit.from", ["4294967296 arrives as 0"]);
    let nested = first_run(codec!(|it| (it.from, it.to, &it.inner.tags), |input| (
        input.get()?,
        input.get()?,
        Inner { tags: input.get()?, flag: false }
    )));
    assert_finds(&nested, RoundTrip, "Visit.inner.flag", ["true arrives as false"]);
}

#[test]
fn writing_more_than_is_read_is_found_and_nothing_is_recorded() {
    let project = Project::new();
    assert_finds(
        &project.run(codec!(|it| (it.from, it.to, &it.inner, 0u8), |input| input.get()?), "update"),
        RoundTrip,
        "Visit",
        ["left 1 of its bytes unread"],
    );
    assert!(!project.lock().exists());
}

#[test]
fn other_bytes_need_a_higher_version_which_must_read_the_old_ones() {
    let project = Project::released(sound());
    assert_green(&project.run(sound(), ""));
    let both_swapped =
        || codec!(|it| (it.to, it.from, &it.inner), |input| input.get().map(|(to, from, inner)| (from, to, inner))?);
    assert_finds(
        &project.run(both_swapped(), "update"),
        Breaking,
        "Visit.from",
        ["another value", "raise the `version` of `VisitCodec`"],
    );
    let padded = codec!(|it| (it.from, it.to, &it.inner, 0u8), |input| (input.get()?, input.get::<u8>().ok()).0);
    assert_finds(&project.run(padded, "update"), Breaking, "Visit", ["other bytes"]);
    let forgetful = codec!(carries(from, to, inner), omits(cache), version = 2; |it| (it.from, it.to, &it.inner, 0u8), |input| (input.get()?, input.get::<u8>()?).0);
    assert_finds(&project.run(forgetful, "update"), Breaking, "Visit", ["no longer decode", "input.version()"]);
    let mindful = codec!(
        carries(from, to, inner), omits(cache), version = 2;
        |it| (it.from, it.to, &it.inner, 0u8),
        |input| (input.get()?, (input.version() == 2).then(|| input.get::<u8>()).transpose()?).0
    );
    assert_green(&project.run(mindful, "update"));

    let project = Project::released(sound());
    assert_green(&project.run(both_swapped(), "allow:Visit"));
    assert_green(&project.run(both_swapped(), ""));
}

#[test]
fn a_codec_without_lists_needs_values_or_an_excuse() {
    let unguarded = || codec!(version = 1; |it| (it.from, it.to, &it.inner), |input| input.get()?);
    let report = first_run(unguarded());
    assert_finds(&report, Unchecked, "Visit", ["no `carries(..)`", "samples::<Visit>", "excuse(\"Visit\")"]);
    assert_eq!(report.findings().len(), 1);
    let excused = first_run(unguarded().excuse("Visit"));
    assert!(excused.is_ok() && excused.checked().eq(["Vec<Visit>"]), "{excused}");
    let lossy = any::<u8>().prop_map(|cache| Visit { cache, ..Visit::default() });
    assert_finds(&first_run(unguarded().strategy(lossy)), RoundTrip, "Visit", ["cache: 1 } arrives as"]);

    let sample = [Visit {
        from: 1,
        to: 2,
        inner: Inner { tags: (0..9).map(|key| (key.to_string(), None)).collect(), flag: true },
        cache: 0,
    }];
    let project = Project::released(unguarded().samples(sample.clone()));
    assert_green(&project.run(unguarded().samples(sample.clone()), ""));
    let both_swapped = codec!(version = 1; |it| (it.to, it.from, &it.inner), |input| input.get().map(|(to, from, inner)| (from, to, inner))?);
    assert_finds(&project.run(both_swapped.samples(sample), ""), Breaking, "Visit", ["another value"]);
}

#[test]
fn a_validating_codec_takes_samples_and_a_panic_is_a_finding() {
    let picky = || {
        codec!(|it| (it.from, it.to, &it.inner), |input| Some(input.get()?)
            .filter(|it: &(u64, _, _)| it.0 < 10)
            .ok_or(Error::custom("too far"))?)
    };
    assert_finds(&first_run(picky()), RoundTrip, "Visit", ["too far", "on purpose"]);
    assert_green(&first_run(picky().samples([Visit { from: 9, cache: 1, ..Visit::default() }])));
    let panicky = codec!(|it| (u32::try_from(it.from).unwrap(), it.to, &it.inner), |input| input.get()?);
    assert_finds(
        &first_run(panicky.samples([Visit { from: u64::MAX, ..Visit::default() }])),
        RoundTrip,
        "Visit",
        ["panics"],
    );
}

#[test]
fn what_cannot_be_built_is_never_counted_and_an_idle_argument_is_a_finding() {
    #[derive(Codec)]
    struct Holder(#[codec(serde)] u8);
    assert_finds(&first_run(of::<Holder>()), Unchecked, "u8", ["serde fallback"]);
    let report = first_run(of::<Holder>().excuse("u8").excuse("Holdr").samples([1u16]));
    assert_finds(&report, Unchecked, "Holder", ["holds `u8`"]);
    assert_finds(&report, Unchecked, "Holdr", ["the nearest: `Holder`"]);
    assert_finds(&report, Unchecked, "u16", ["has samples"]);
    assert_eq!(report.checked().len(), 0);
    assert!(first_run(of::<Holder>().serde_samples([1u8])).checked().eq(["Holder"]));
}

#[test]
fn floats_hash_maps_skipped_fields_and_recursion_raise_no_false_alarm() {
    #[derive(Codec)]
    enum Expression {
        Sum(Box<Expression>, Box<Expression>),
        Call { arguments: Vec<Expression>, named: HashMap<std::path::PathBuf, Generic<Expression>> },
        Number(f32, f64, #[codec(skip)] ()),
        Sets(HashSet<Option<bool>>, BinaryHeap<u8>, BinaryHeap<i16>, std::num::NonZeroI8, char, std::time::SystemTime),
        List(Link),
    }
    #[derive(Codec)]
    struct Generic<T>(Option<T>);
    #[derive(Codec)]
    #[codec(with = LinkCodec)]
    struct Link {
        ratio: f64,
        tags: HashSet<u32>,
        next: Option<Box<Link>>,
    }
    struct LinkCodec;
    #[tuplewire::codec(carries(ratio, tags, next))]
    impl CodecFor<Link> for LinkCodec {
        fn encode(link: &Link, out: &mut Writer) -> Result<()> {
            out.put(&(link.ratio, &link.tags, &link.next))
        }
        fn decode(input: &mut Reader) -> Result<Link> {
            Ok(Link { ratio: input.get()?, tags: input.get()?, next: input.get()? })
        }
    }
    let project = Project::released(of::<Expression>());
    let report = project.run(of::<Expression>(), "");
    assert!(report.is_ok() && report.checked().eq(["Expression", "Generic<Expression>", "Link"]), "{report}");
}

#[test]
fn stored_values_must_survive_a_reordered_list_and_a_higher_version() {
    let project = Project::released(sound());
    let reordered = codec!(carries(to, from, inner), omits(cache); |it| (it.to, it.from, &it.inner), |input| input.get().map(|(to, from, inner)| (from, to, inner))?);
    assert_finds(&project.run(reordered, "update"), Breaking, "Visit", ["list of carried fields changed"]);
    let raised = codec!(carries(from, to, inner), omits(cache), version = 2; |it| (it.to, it.from, &it.inner), |input| input.get().map(|(to, from, inner)| (from, to, inner))?);
    assert_finds(&project.run(raised, "update"), Breaking, "Visit.from", ["another value", "input.version()"]);

    let values =
        || any::<(u8, u32)>().prop_map(|(from, to)| Visit { from: from.into(), to: to.into(), ..Visit::default() });
    let project = Project::released(
        codec!(version = 1; |it| (it.from, it.to, &it.inner), |input| input.get()?).strategy(values()),
    );
    let swapped = codec!(version = 1; |it| (it.to, it.from, &it.inner), |input| input.get().map(|(to, from, inner)| (from, to, inner))?);
    assert_finds(&project.run(swapped.strategy(values()), ""), Breaking, "Visit", ["another value"]);
}

#[test]
fn a_carried_type_that_is_reordered_must_be_read_in_its_old_order() {
    macro_rules! holder {
        ($version:literal, $($field:ident),*; $read:expr) => {{
            #[derive(Codec)]
            struct Name { $($field: String),* }
            struct Holder { name: Name }
            struct HolderCodec;
            #[tuplewire::codec(carries(name), version = $version)]
            impl CodecFor<Holder> for HolderCodec {
                fn encode(holder: &Holder, out: &mut Writer) -> Result<()> {
                    out.put(&holder.name)
                }
                fn decode(input: &mut Reader) -> Result<Holder> {
                    let is_old = $read && input.version() == 1;
                    Ok(Holder { name: if is_old { Name { first: input.get()?, last: input.get()? } } else { input.get()? } })
                }
            }
            Check::new(&Registry::builder().register_with::<Holder, HolderCodec>().build().unwrap())
        }};
    }
    let project = Project::released(holder!(1, first, last; false));
    assert_finds(&project.run(holder!(2, last, first; false), "update"), Breaking, "Holder.name", ["another value"]);
    assert_green(&project.run(holder!(2, last, first; true), "update"));
}
