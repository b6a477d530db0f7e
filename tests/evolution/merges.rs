//! Two branches change the same types, and their lock files are united.

use std::collections::BTreeSet;
use std::sync::Arc;

use tuplewire::check::FindingKind;
use tuplewire_core::internal::{Body, Class, Definition, Difference, Field, Lock, Schema, Shape};
use tuplewire_tests::assert_mentions;

use crate::project::{Message, Project, check, check_of, encode, goes_to, of, united};

versions! {
    base { pub struct Order { pub id: u8, pub price: Option<u32> } }
    noted { pub struct Order { pub id: u8, pub price: Option<u32>, pub note: Option<u8> } }
    tagged { pub struct Order { pub id: u8, pub price: Option<u32>, pub tag: Option<u8> } }
    both { pub struct Order { id: u8, price: Option<u32>, note: Option<u8>, tag: Option<u8> } }
    renamed { pub struct Order { pub id: u8, #[codec(alias = "price")] pub net: Option<u32> } }
}

fn started<T: Message>() -> Project {
    let project = Project::new();
    project.release::<T>("update");
    project
}

/// A branch of `project` that has released the type of `value`, and the message of that.
fn branch<T: Message>(project: &Project, value: &T) -> (Project, Vec<u8>) {
    let branch = project.fork();
    branch.release::<T>("update");
    (branch, encode(value))
}

/// The two ways to merge two branches.
fn merges(a: &Project, b: &Project) -> [Project; 2] {
    [a.merged(b, None), b.merged(a, None)]
}

/// The paths of what `update` refuses as lossy.
fn losses<T: Message>(project: &Project) -> Vec<String> {
    let report = project.fork().run(check_of::<T>(), "update");
    report.findings().iter().filter(|it| it.kind() == FindingKind::Lossy).map(|it| it.path().to_owned()).collect()
}

fn parsed(project: &Project) -> Lock {
    project.lock().parse().unwrap()
}

#[test]
fn the_members_of_both_branches_go_on_and_the_update_clears_the_mark() {
    let start = started::<base::Order>();
    let (ours, our_message) = branch(&start, &noted::Order { id: 1, price: None, note: Some(2) });
    let (theirs, their_message) = branch(&start, &tagged::Order { id: 3, price: None, tag: Some(4) });
    for merged in merges(&ours, &theirs) {
        let read = |message| merged.read::<both::Order>(message).unwrap();
        for _ in ["before the update", "after it"] {
            assert_eq!(read(&our_message), "Order { id: 1, price: None, note: Some(2), tag: None }");
            assert_eq!(read(&their_message), "Order { id: 3, price: None, note: None, tag: Some(4) }");
            merged.release::<both::Order>("update");
        }
        assert!(!merged.lock().contains("merged"));
        assert_eq!(merged.merged(&theirs, None).merged(&ours, None).lock(), merged.lock());
    }
}

#[test]
fn source_that_leaves_out_one_branch_is_a_finding() {
    let start = started::<base::Order>();
    let (ours, _) = branch(&start, &noted::Order { id: 1, price: None, note: None });
    let (theirs, _) = branch(&start, &tagged::Order { id: 1, price: None, tag: None });
    for merged in merges(&ours, &theirs) {
        assert_eq!(losses::<noted::Order>(&merged), ["Order.tag"]);
        assert_eq!(losses::<tagged::Order>(&merged), ["Order.note"]);
        merged.release::<noted::Order>("allow:Order");
        assert_eq!(merged.merged(&theirs, None).lock(), merged.lock());
    }
}

#[test]
fn source_that_covers_both_branches_still_needs_an_update() {
    let start = started::<base::Order>();
    let (ours, theirs) = (start.fork(), start.fork());
    ours.release::<both::Order>("update");
    theirs.release::<tagged::Order>("update");
    let merged = ours.merged(&theirs, None);
    assert_mentions(merged.run(check_of::<both::Order>(), ""), ["is out of date", "-    merged"]);
    merged.release::<both::Order>("update");
}

#[test]
fn the_version_of_the_other_branch_is_neither_older_nor_newer() {
    versions! {
        base { pub enum State { Open } }
        paid { pub enum State { Open, Paid } }
        sent { pub enum State { Open, Sent } }
    }
    let start = started::<base::State>();
    let ((ours, paid), (theirs, sent)) = (branch(&start, &paid::State::Paid), branch(&start, &sent::State::Sent));
    for merged in merges(&ours, &theirs) {
        for outcome in [merged.read::<paid::State>(&sent), merged.read::<sent::State>(&paid)] {
            assert_mentions(outcome.unwrap_err(), ["the reader lacks this variant"]);
        }
    }
}

#[test]
fn a_change_on_one_side_gives_that_sides_file() {
    let start = started::<base::Order>();
    let ahead = start.fork();
    ahead.release::<noted::Order>("update");
    ahead.release::<both::Order>("update");
    let back = ahead.fork();
    back.release::<base::Order>("allow:Order");
    let without = ahead.fork();
    without.release::<(u8, u8)>("allow:Order");
    for (older, newer) in [(&start, &ahead), (&ahead, &back), (&start, &back), (&ahead, &without)] {
        for merged in merges(older, newer) {
            assert_eq!(merged.lock(), newer.lock());
        }
    }
}

#[test]
fn a_type_that_only_they_have_is_guarded() {
    versions! { other { pub struct Refund { id: u8 } } }
    let ours = started::<base::Order>();
    let theirs = ours.fork();
    theirs.release_all(|| of::<base::Order>().register::<other::Refund>(), "update");
    assert_mentions(ours.merged(&theirs, None).refusal(check_of::<base::Order>(), "Refund"), ["removed"]);
}

#[test]
fn an_earlier_version_of_theirs_is_guarded() {
    versions! {
        v1 { pub struct S { a: u8 } }
        ours { pub struct S { a: u8, b: u8 } }
        theirs { pub struct S { a: u8, #[codec(default)] b: u8, c: Option<u8> } }
        merged { pub struct S { a: u8, b: u8, c: Option<u8> } }
    }
    let (ours, theirs) = (started::<v1::S>(), started::<v1::S>());
    ours.release::<ours::S>("allow:S");
    theirs.release::<theirs::S>("update");
    for merged in merges(&ours, &theirs) {
        assert_mentions(merged.refusal(check_of::<merged::S>(), "S.b"), ["without a default"]);
    }
}

#[test]
fn one_identity_may_mean_two_fields() {
    versions! { short { pub struct Order { id: u8, price: Option<u32>, tag: Option<u8> } } }
    // We had a `note` and gave it up. Theirs is another field.
    let start = started::<base::Order>();
    let (ours, our_message) = branch(&start, &noted::Order { id: 1, price: None, note: Some(2) });
    ours.release::<short::Order>("allow:Order");
    versions! { long { pub struct Order { pub note: Option<u8>, pub id: u8, pub price: Option<u32> } } }
    let (theirs, their_message) = branch(&start, &long::Order { note: Some(4), id: 3, price: None });
    for merged in merges(&ours, &theirs) {
        merged.release::<both::Order>("update");
        let read = |message| merged.read::<both::Order>(message).unwrap();
        assert_eq!(read(&our_message), "Order { id: 1, price: None, note: None, tag: None }");
        assert_eq!(read(&their_message), "Order { id: 3, price: None, note: Some(4), tag: None }");
        // In one of the two merges, their `note` has got another identity.
        let changes = Difference::between(&parsed(&theirs), &parsed(&merged)).new_reads_old;
        assert_eq!(Class::of(&changes), Class::Compatible, "{changes:?}");
    }
}

#[test]
fn two_identities_may_mean_one_field() {
    versions! {
        memo { pub struct Order { id: u8, price: Option<u32>, memo: Option<u8> } }
        note { pub struct Order { pub id: u8, pub price: Option<u32>, #[codec(alias = "memo")] pub note: Option<u8>, pub tag: Option<u8> } }
    }
    let start = started::<base::Order>();
    let (ours, our_message) = branch(&start, &noted::Order { id: 1, price: None, note: Some(2) });
    let theirs = start.fork();
    theirs.release::<memo::Order>("update");
    theirs.release::<note::Order>("update");
    let their_message = encode(&note::Order { id: 3, price: None, note: Some(4), tag: None });
    for merged in merges(&ours, &theirs) {
        merged.release::<both::Order>("update");
        let read = |message| merged.read::<both::Order>(message).unwrap();
        assert_eq!(read(&our_message), "Order { id: 1, price: None, note: Some(2), tag: None }");
        assert_eq!(read(&their_message), "Order { id: 3, price: None, note: Some(4), tag: None }");
    }
}

#[test]
fn a_name_that_one_branch_has_given_to_a_new_field_is_that_field() {
    versions! {
        again { pub struct Order { pub id: u8, pub net: Option<u32>, pub price: Option<u32> } }
        merged { pub struct Order { price: Option<u32>, net: Option<u32>, id: u8, note: Option<u8> } }
    }
    let start = started::<base::Order>();
    let (ours, our_message) = branch(&start, &noted::Order { id: 1, price: Some(2), note: None });
    let (theirs, _) = branch(&start, &renamed::Order { id: 1, net: None });
    let (theirs, their_message) = branch(&theirs, &again::Order { id: 3, net: Some(4), price: Some(5) });
    for merged in merges(&ours, &theirs) {
        let kept = merged.fork();
        kept.release::<noted::Order>("allow:Order");
        let read = kept.read::<noted::Order>(&their_message).unwrap();
        assert_eq!(read, "Order { id: 3, price: Some(4), note: None }");

        merged.release::<merged::Order>("update");
        let read = |message| merged.read::<merged::Order>(message).unwrap();
        assert_eq!(read(&our_message), "Order { price: None, net: Some(2), id: 1, note: None }");
        assert_eq!(read(&their_message), "Order { price: Some(5), net: Some(4), id: 3, note: None }");
    }
}

#[test]
fn both_names_of_one_field_are_a_finding_and_either_alone_works() {
    versions! {
        cost { pub struct Order { pub id: u8, #[codec(alias = "price")] pub cost: Option<u32> } }
        twice { pub struct Order { id: u8, net: Option<u32>, cost: Option<u32> } }
    }
    let start = started::<base::Order>();
    let (ours, _) = branch(&start, &renamed::Order { id: 1, net: None });
    let (theirs, message) = branch(&start, &cost::Order { id: 1, cost: Some(2) });
    for merged in merges(&ours, &theirs) {
        assert_mentions(merged.refusal(check_of::<twice::Order>(), "Order.cost"), ["two names for one field"]);
        merged.release::<renamed::Order>("update");
        assert_eq!(merged.read::<renamed::Order>(&message).unwrap(), "Order { id: 1, net: Some(2) }");
    }
}

#[test]
fn a_type_that_one_branch_renames_keeps_what_the_other_adds() {
    versions! {
        moved { #[codec(alias = "Order")] pub struct Sale { pub id: u8, pub price: Option<u32>, pub tag: Option<u8> } }
        merged { #[codec(alias = "Order")] pub struct Sale { id: u8, price: Option<u32>, tag: Option<u8>, note: Option<u8> } }
    }
    let start = started::<base::Order>();
    let (ours, our_message) = branch(&start, &noted::Order { id: 1, price: None, note: Some(2) });
    let (theirs, their_message) = branch(&start, &moved::Sale { id: 3, price: None, tag: Some(4) });
    for merged in merges(&ours, &theirs) {
        assert_eq!(losses::<moved::Sale>(&merged), ["Sale.note"]);
        merged.release::<merged::Sale>("update");
        let read = |message| merged.read::<merged::Sale>(message).unwrap();
        assert_eq!(read(&our_message), "Sale { id: 1, price: None, tag: None, note: Some(2) }");
        assert_eq!(read(&their_message), "Sale { id: 3, price: None, tag: Some(4), note: None }");
    }
}

#[test]
fn an_instance_that_one_branch_replaces_keeps_what_the_other_adds() {
    versions! {
        v1 { pub struct Page<T> { item: T } }
        v2 { pub struct Page<T> { pub item: T, pub next: Option<u8> } }
    }
    let start = started::<v1::Page<u32>>();
    let (ours, message) = branch(&start, &v2::Page { item: 1u32, next: Some(2) });
    start.release::<v1::Page<u64>>("update");
    for merged in merges(&ours, &start) {
        merged.release::<v2::Page<u64>>("update");
        assert_eq!(merged.read::<v2::Page<u64>>(&message).unwrap(), "Page { item: 1, next: Some(2) }");
    }
}

#[test]
fn two_heirs_of_one_composition_become_one() {
    let (start, first) = Project::storing(&(1u8, 2u16));
    let (ours, second) = branch(&start, &(3u8, 4u32));
    let (theirs, _) = branch(&start, &(5u8, 6u64));
    for merged in merges(&ours, &theirs) {
        assert_mentions(merged.refusal(check_of::<(u8, u32)>(), "(u8, u64)"), ["no longer registered"]);
        let registry = merged.release_all(of::<(u8, u64)>, "update");
        assert!(goes_to::<(u8, u64)>(&registry, &first) && goes_to::<(u8, u64)>(&registry, &second));
        assert_eq!(registry.decode::<(u8, u64)>(&second).unwrap(), (3, 4));
    }
}

#[test]
fn a_composition_of_a_type_that_the_other_branch_renames_is_guarded() {
    versions! { moved { #[codec(alias = "Order")] pub struct Sale { id: u8, price: Option<u32> } } }
    let (ours, theirs) = (started::<base::Order>(), started::<base::Order>());
    ours.release_all(|| of::<base::Order>().register::<Vec<base::Order>>(), "update");
    theirs.release::<moved::Sale>("update");
    for merged in merges(&ours, &theirs) {
        assert_mentions(merged.refusal(check_of::<moved::Sale>(), "Vec<Order>"), ["no longer registered"]);
        let registry = merged.release_all(|| of::<moved::Sale>().register::<Vec<moved::Sale>>(), "update");
        assert!(goes_to::<Vec<moved::Sale>>(&registry, &encode(&vec![base::Order { id: 1, price: None }])));
    }
}

#[test]
fn a_transparent_type_keeps_the_shapes_of_both_branches() {
    versions! {
        v1 { #[codec(transparent)] pub struct Id(pub u16); }
        v2 { #[codec(transparent)] pub struct Id(pub u32); }
        v3 { #[codec(transparent)] pub struct Id(pub u64); }
    }
    let (start, first) = Project::storing(&v1::Id(1));
    let (ours, second) = branch(&start, &v2::Id(2));
    let (theirs, _) = branch(&start, &v3::Id(3));
    for merged in merges(&ours, &theirs) {
        assert_mentions(merged.refusal(check_of::<v2::Id>(), "Id"), ["travelled as `u64`"]);
        let registry = merged.release_all(of::<v3::Id>, "update");
        assert_eq!([&first, &second].map(|message| registry.decode::<v3::Id>(message).unwrap().0), [1, 2]);
    }
}

#[test]
fn the_base_says_who_changed_a_default_or_brought_back_a_composition() {
    versions! {
        v1 { pub struct S { a: u8 } }
        v2 { pub struct S { a: u8, #[codec(default)] b: u8 } }
        v3 { pub struct S { a: u8, #[codec(default = "u8::max_value")] b: u8 } }
    }
    let start = Project::new();
    start.release_all(|| of::<v1::S>().register::<(u8, u8)>(), "update");
    start.release::<v2::S>("allow:(u8, u8)");
    let changed = start.fork();
    changed.pass(|| check(of::<v3::S>().register::<(u8, u8)>()), "allow:S");
    assert_eq!(start.merged(&changed, Some(&start)).lock(), changed.lock());
    assert_eq!(changed.merged(&start, Some(&start)).lock(), changed.lock());
}

#[test]
fn files_of_format_1_unite() {
    let start = started::<base::Order>();
    let (ours, our_message) = branch(&start, &renamed::Order { id: 1, net: Some(2) });
    let (theirs, their_message) = branch(&start, &tagged::Order { id: 3, price: Some(4), tag: Some(5) });
    versions! { merged { pub struct Order { id: u8, net: Option<u32>, tag: Option<u8> } } }
    for old in [&theirs, &ours] {
        old.downgrade();
        for merged in merges(&ours, &theirs) {
            merged.release::<merged::Order>("update");
            let read = |message| merged.read::<merged::Order>(message).unwrap();
            assert_eq!(read(&our_message), "Order { id: 1, net: Some(2), tag: None }");
            assert_eq!(read(&their_message), "Order { id: 3, net: Some(4), tag: Some(5) }");
        }
    }
}

#[test]
fn a_file_without_our_history_is_matched_by_names() {
    versions! {
        reader { pub struct Order { id: u8, net: Option<u32> } }
        newer { pub struct Order { pub id: u8, pub net: Option<u32>, pub price: Option<u32> } }
    }
    let ours = started::<base::Order>();
    ours.release::<renamed::Order>("update");
    ours.release::<reader::Order>("update");
    let (newer, message) = Project::storing(&newer::Order { id: 1, net: Some(2), price: Some(3) });
    assert_eq!(ours.merged(&newer, None).read::<reader::Order>(&message).unwrap(), "Order { id: 1, net: Some(2) }");
    let (older, message) = Project::storing(&tagged::Order { id: 1, price: Some(3), tag: None });
    assert_eq!(ours.merged(&older, None).read::<reader::Order>(&message).unwrap(), "Order { id: 1, net: Some(3) }");
}

#[test]
fn the_messages_of_a_schema_text_get_our_identities() {
    versions! { newer { pub struct Order { id: u8, net: Option<u32>, tag: Option<u8> } } }
    let ours = started::<base::Order>();
    ours.release::<renamed::Order>("update");
    let theirs = started::<newer::Order>();
    let header = parsed(&theirs).current("Order").unwrap().header;
    let text = format!("{}message {:010x} id {:08x} Order\n", theirs.lock(), header.fingerprint, header.id);
    let united = parsed(&ours).unite(&text.parse().unwrap());
    let fields = united.messages[&header].definition("Order").body().fields();
    assert_eq!(fields.map(|(_, field)| &*field.identities[0]).collect::<Vec<_>>(), ["id", "price", "tag"]);
    assert!(united.are_siblings(united.current("Order").unwrap(), united.version("Order", header).unwrap()));
}

#[test]
fn lines_of_a_later_release_are_kept() {
    let lock = started::<base::Order>().lock();
    let with = |line: &str| -> Lock {
        format!("{}    + inside {line}\n", lock.replace("-lock 2\n", &format!("-lock 2\n+ outside {line}\n")))
            .parse()
            .unwrap()
    };
    let united = with("ours").unite(&with("theirs")).to_string();
    assert_mentions(united, ["+ outside ours\n+ outside theirs\n", "    + inside ours\n    + inside theirs\n"]);
}

/// The lines of a version of `S` with these fields, each with its marks.
fn version_text(status: &str, fields: &[(String, String)]) -> String {
    let declared = fields.iter().map(|(name, _)| Field::new(name, Shape::Bool)).collect();
    let definition = Arc::new(Definition::new("S".to_owned(), Body::Struct(declared)));
    let header = Schema::gather(Shape::Named("S".to_owned()), |_| Some(definition.clone())).unwrap().header();
    let lines: String = fields.iter().map(|(name, marks)| format!("field {name}: bool{marks}\n")).collect();
    format!("{status} {:010x} id {:08x} struct\n{lines}", header.fingerprint, header.id)
}

/// A search through all versions for each, or through all numbers for each identity, would take many minutes.
#[test]
fn files_with_very_many_versions_and_clashing_identities_unite() {
    const VERSIONS: usize = 30_000;
    let lock = |side: &str| -> Lock {
        let version = |number| {
            let text = version_text("earlier", &[(format!("{side}{number}"), format!(" | is x#{number}"))]);
            format!("{text}release {}\n", u32::MAX - number as u32)
        };
        let (versions, shared): (String, _) = ((0..VERSIONS).map(version).collect(), version_text("current", &[]));
        format!("tuplewire-lock 2\ntype S\n{shared}{versions}").parse().unwrap()
    };
    let united = lock("a").unite(&lock("b"));
    let fields = united.versions().flat_map(|version| version.definition.body().fields());
    assert_eq!(fields.map(|(_, field)| &field.identities).collect::<BTreeSet<_>>().len(), 2 * VERSIONS);
}

#[test]
fn files_that_contradict_each_other_give_no_two_fields_one_identity() {
    let version = |status, fields: &[(&str, &str)]| {
        let fields: Vec<_> = fields.iter().map(|(name, it)| ((*name).to_owned(), format!(" | is {it}"))).collect();
        version_text(status, &fields)
    };
    let lock = |versions: &[String]| {
        format!("tuplewire-lock 2\ntype S\n{}{}", versions.concat(), version("earlier", &[("a", "a")]))
    };
    // We renamed `a` to `b`. They replaced it, and then brought it back.
    let ours = lock(&[version("current", &[("b", "a")])]);
    let theirs = lock(&[version("current", &[("a", "a"), ("b", "b")]), version("earlier", &[("b", "b")])]);
    for (ours, theirs) in [(&ours, &theirs), (&theirs, &ours)] {
        assert_mentions(united(ours, theirs, ""), ["    field a: bool\n    field b: bool\n"]);
    }
    // They have gone on from the version that has only `b`, so their record of it holds.
    assert_mentions(united(&ours, &theirs, ""), ["struct\n    field b: bool\n"]);
}
