//! A field or a variant is what its history says, whatever it is called today.

use tuplewire_tests::assert_mentions;

use crate::project::{Project, check, check_of, encode, goes_to, of};

#[test]
fn a_renamed_field_keeps_its_data_when_its_old_name_is_used_again() {
    versions! {
        v1 { pub struct Order { pub price: Option<u32> } }
        v2 { pub struct Order { #[codec(alias = "price")] net: Option<u32> } }
        v3 { pub struct Order { net: Option<u32>, price: Option<u32> } }
    }
    let (project, message) = Project::storing(&v1::Order { price: Some(5) });
    project.release::<v2::Order>("update");
    project.release::<v3::Order>("update");
    assert_eq!(project.read::<v3::Order>(&message).unwrap(), "Order { net: Some(5), price: None }");
}

#[test]
fn a_renamed_variant_keeps_its_data_when_its_old_name_is_used_again() {
    versions! {
        v1 { pub enum State { Open, Done(u8) } }
        v2 { pub enum State { Open, #[codec(alias = "Done")] Shipped(u8) } }
        v3 { pub enum State { Open, Done(u8), Shipped(u8) } }
    }
    let (project, message) = Project::storing(&v1::State::Done(1));
    project.release::<v2::State>("update");
    project.release::<v3::State>("update");
    assert_eq!(project.read::<v3::State>(&message).unwrap(), "Shipped(1)");
}

#[test]
fn a_chain_of_renames_needs_only_its_last_alias() {
    versions! {
        v1 { pub struct S { pub a: u8 } }
        v2 { pub struct S { #[codec(alias = "a")] b: u8 } }
        v3 { pub struct S { #[codec(alias = "b")] c: u8 } }
    }
    let (project, message) = Project::storing(&v1::S { a: 4 });
    project.release::<v2::S>("update");
    project.release::<v3::S>("update");
    assert_eq!(project.read::<v3::S>(&message).unwrap(), "S { c: 4 }");
}

#[test]
fn the_name_of_a_removed_field_is_a_finding_and_each_way_out_works() {
    versions! {
        v1 { pub struct S { pub id: u8, pub note: Option<u32> } }
        v2 { pub struct S { id: u8 } }
        reused { pub struct S { note: Option<u32>, id: u8 } }
        renamed { pub struct S { remark: Option<u32>, id: u8 } }
        restored { pub struct S { #[codec(alias = "note")] note: Option<u32>, id: u8 } }
    }
    let after_removal = || {
        let (project, message) = Project::storing(&v1::S { id: 1, note: Some(9) });
        project.release::<v2::S>("allow:S");
        (project, message)
    };
    let (project, message) = after_removal();
    let finding = project.refusal(check_of::<reused::S>(), "S.note");
    assert_mentions(finding, ["was removed had this name", "another name", "alias = \"note\"", "allow:S"]);
    project.release::<reused::S>("allow:S");
    assert_eq!(project.read::<reused::S>(&message).unwrap(), "S { note: None, id: 1 }");

    let (project, message) = after_removal();
    project.release::<renamed::S>("update");
    assert_eq!(project.read::<renamed::S>(&message).unwrap(), "S { remark: None, id: 1 }");

    let (project, message) = after_removal();
    project.release::<restored::S>("update");
    assert_eq!(project.read::<restored::S>(&message).unwrap(), "S { note: Some(9), id: 1 }");
}

#[test]
fn a_name_that_returns_is_a_finding_for_a_skipped_field_a_variant_and_a_type() {
    versions! {
        v1 { pub struct S { pub id: u8, pub note: Option<u32> } pub enum E { A, B, #[codec(other)] Z } }
        v2 { pub struct S { id: u8, #[codec(skip)] note: Option<u32> } pub enum E { A, #[codec(other)] Z } }
        again { #[codec(alias = "S")] pub struct S { id: u8, note: Option<u32> } }
    }
    let (project, _) = Project::storing(&v1::S { id: 1, note: None });
    project.release::<v2::S>("allow:S");
    assert_mentions(project.refusal(check_of::<v1::S>(), "S.note"), ["was removed had this name"]);

    let (project, _) = Project::storing(&v1::E::A);
    project.release::<v2::E>("allow:E");
    assert_mentions(project.refusal(check_of::<v1::E>(), "E::B"), ["a variant that was removed"]);

    let (project, message) = Project::storing(&v1::S { id: 1, note: None });
    project.release::<v1::E>("allow:S");
    assert_mentions(project.refusal(check_of::<(v1::E, v1::S)>(), "S"), ["an earlier type had this name"]);
    project.release::<(v1::E, again::S)>("update");
    assert_eq!(project.read::<again::S>(&message).unwrap(), "S { id: 1, note: None }");
}

#[test]
fn a_skip_that_moves_in_a_tuple_struct_is_a_finding() {
    versions! {
        v1 { pub struct Span(pub u32, #[codec(skip)] pub u32); }
        moved { pub struct Span(#[codec(skip)] u32, u32); }
        appended { pub struct Span(u32, #[codec(skip)] u32, #[codec(skip)] u8); }
    }
    let (project, _) = Project::storing(&v1::Span(1, 0));
    assert_mentions(project.refusal(check_of::<moved::Span>(), "Span.0"), ["at position 0", "at position 1"]);
    project.release::<appended::Span>("");
}

#[test]
fn swapped_discriminants_are_a_finding() {
    versions! {
        v1 { pub enum Level { Low = 1, High = 2 } }
        swapped { pub enum Level { Low = 2, High = 1 } }
        shifted { pub enum Level { Low = 1, Middle, High } }
        kept { pub enum Level { Low = 1, Middle = 3, High = 2 } }
    }
    let (project, message) = Project::storing(&v1::Level::High);
    assert_mentions(project.refusal(check_of::<swapped::Level>(), "Level::Low"), ["was 1, is 2", "`= 1`"]);
    assert_mentions(project.refusal(check_of::<shifted::Level>(), "Level::High"), ["was 2, is 3", "`= 2`"]);
    assert_mentions(project.lock(), ["variant High | discriminant 2"]);
    project.release::<kept::Level>("update");
    assert_eq!(project.read::<kept::Level>(&message).unwrap(), "High");
}

#[test]
fn a_marker_goes_by_its_codec_name() {
    use std::marker::PhantomData;

    #[derive(tuplewire::Codec, Debug)]
    struct Id<T>(u64, PhantomData<T>);
    #[derive(tuplewire::Codec, Debug)]
    struct User {
        id: Id<User>,
    }
    #[derive(tuplewire::Codec, Debug)]
    #[codec(name = "User")]
    struct Account {
        id: Id<Account>,
    }
    let (project, message) = Project::storing(&User { id: Id(7, PhantomData) });
    project.release::<Account>("update");
    assert_mentions(project.read::<Account>(&message).unwrap(), ["Account { id: Id(7,"]);
    assert_mentions(project.read::<User>(&encode(&Account { id: Id(8, PhantomData) })).unwrap(), ["Id(8,"]);
}

#[test]
fn a_variant_or_an_enum_that_returns_must_have_its_old_discriminants() {
    versions! {
        v1 { pub enum E { A = 1, B = 2 } }
        removed { pub enum E { A = 1 } }
        other { pub enum E { A = 1, C = 2, #[codec(alias = "B")] B = 7 } }
        same { pub enum E { A = 1, C = 7, #[codec(alias = "B")] B = 2 } }
        gone { pub struct S; }
        again { #[codec(alias = "E")] pub enum E { A = 5, B = 6 } }
    }
    let (project, _) = Project::storing(&v1::E::B);
    project.release::<removed::E>("allow:E");
    assert_mentions(project.refusal(check_of::<other::E>(), "E::B"), ["was 2, is 7", "`= 2`"]);
    project.release::<same::E>("update");

    let (project, _) = Project::storing(&v1::E::B);
    project.release::<gone::S>("allow:E");
    assert_mentions(project.refusal(check_of::<(gone::S, again::E)>(), "E::A"), ["was 1, is 5"]);

    // Format 1 has no discriminants, which does not mean that they were the positions.
    let (project, _) = Project::storing(&v1::E::B);
    project.downgrade();
    project.release::<removed::E>("allow:E");
    project.release::<same::E>("update");
}

#[test]
fn a_renamed_type_keeps_its_messages_when_its_old_name_is_used_again() {
    versions! {
        old { pub struct Person { pub age: u8 } }
        new { #[codec(alias = "Person")] pub struct Human { age: u8 } pub struct Person { age: u8, pet: Option<u8> } }
        later { pub struct Person { age: u8, pet: Option<u8>, car: Option<u8> } }
    }
    let both = || of::<new::Human>().register::<new::Person>();
    for is_one_update in [true, false] {
        let (project, message) = Project::storing(&old::Person { age: 1 });
        if !is_one_update {
            project.release::<new::Human>("update");
        }
        assert_mentions(project.refusal(check(both()), "Person"), ["`Human`", "another name"]);
        let registry = project.release_all(both, "allow:Person");
        assert!(goes_to::<new::Human>(&registry, &message));
        assert_mentions(registry.decode::<new::Person>(&message).unwrap_err(), ["`Human`"]);
        let registry = project.release_all(|| of::<new::Human>().register::<later::Person>(), "update");
        assert!(goes_to::<new::Human>(&registry, &message));
    }
}
