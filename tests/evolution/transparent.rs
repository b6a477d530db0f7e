//! A transparent type has no name on the wire, so only the lock file can follow it.

use tuplewire::check::Compatibility;
use tuplewire_tests::assert_mentions;

use crate::project::{Project, check, check_of, encode, of};

versions! {
    narrow { #[codec(transparent)] pub struct UserId(pub u32); #[codec(transparent)] pub struct OrderId(u32); }
    wide { #[codec(transparent)] pub struct UserId(pub u64); #[codec(transparent)] pub struct Account(pub u64); }
    text { #[codec(transparent)] pub struct UserId(String); #[codec(transparent)] pub struct Account(String); }
    plain { pub struct UserId(pub u32); }
}

fn with_twin() -> Project {
    let project = Project::new();
    project.release_all(|| of::<narrow::UserId>().register::<narrow::OrderId>(), "update");
    project
}

#[test]
fn losing_or_gaining_transparent_is_a_finding() {
    versions! {
        old { pub struct Person(pub u8); #[codec(transparent)] pub struct Boss(pub Person); pub struct Team(pub Boss); }
        new { pub struct Person(u8); pub struct Boss(Person); pub struct Team(Boss); }
    }
    let (project, team) = Project::storing(&old::Team(old::Boss(old::Person(1))));
    assert_mentions(project.refusal(check_of::<new::Team>(), "Boss"), ["restore `transparent`"]);
    let error = of::<new::Boss>().build().unwrap().decode::<new::Boss>(&encode(&old::Person(1))).unwrap_err();
    assert!(!error.to_string().contains("alias"), "{error}");
    project.release::<new::Team>("allow:Boss");
    assert_eq!(project.read::<new::Team>(&team).unwrap(), "Team(Boss(Person(1)))");
    let error = project.read::<new::Boss>(&encode(&old::Boss(old::Person(1)))).unwrap_err();
    assert_mentions(error, ["restore `transparent`"]);

    let beside_twin = check(of::<plain::UserId>().register::<narrow::OrderId>());
    assert_mentions(with_twin().refusal(beside_twin, "UserId"), ["restore `transparent`"]);

    let (project, _) = Project::storing(&plain::UserId(1));
    assert_mentions(project.refusal(check_of::<narrow::UserId>(), "UserId"), ["remove `transparent`"]);
}

#[test]
fn a_renamed_type_reads_what_it_travelled_as_or_is_a_finding() {
    let project = with_twin();
    let as_text = check(of::<text::Account>().register::<narrow::OrderId>());
    assert_mentions(project.refusal(as_text, "UserId"), ["as `u32`", "`Account`"]);
    let registry = project.release_all(|| of::<wide::Account>().register::<narrow::OrderId>(), "update");
    assert_eq!(registry.decode::<wide::Account>(&encode(&narrow::UserId(7))).unwrap().0, 7);

    let (project, _) = Project::storing(&narrow::UserId(1));
    project.release::<wide::UserId>("update");
    let registry = project.release_all(of::<wide::Account>, "update");
    assert_eq!(registry.decode::<Vec<wide::Account>>(&encode(&vec![narrow::UserId(7)])).unwrap()[0].0, 7);
    let outcome = encode(&Ok::<_, u8>(narrow::UserId(7)));
    assert_eq!(registry.decode::<Result<wide::Account, u8>>(&outcome).unwrap().unwrap().0, 7);
}

#[test]
fn another_type_of_the_same_name_does_not_hide_a_change() {
    let project = Project::new();
    project.release_all(|| of::<narrow::UserId>().register::<wide::UserId>(), "update");
    let changed = check(of::<text::UserId>().register::<wide::UserId>());
    assert_mentions(project.refusal(changed, "UserId"), ["as `u32`", "as `String`"]);
}

#[test]
fn an_old_reader_takes_the_widened_values_that_fit_at_any_depth() {
    let (project, _) = Project::storing(&narrow::UserId(1));
    project.release::<wide::UserId>("update");
    let registry = project.registry::<narrow::UserId>();
    let read = |id| registry.decode::<Vec<narrow::UserId>>(&encode(&vec![wide::UserId(id)]));
    assert_eq!(read(1).unwrap()[0].0, 1);
    assert_mentions(read(1 << 40).unwrap_err(), ["upgrade"]);
    let outcome = encode(&Ok::<_, u8>(wide::UserId(7)));
    assert_eq!(registry.decode::<Result<narrow::UserId, u8>>(&outcome).unwrap().unwrap().0, 7);
}

#[test]
fn a_skip_that_moves_is_a_finding_and_a_renamed_field_is_not() {
    versions! {
        old { #[codec(transparent)] pub struct T { pub a: u32, #[codec(skip)] pub b: u32 } }
        moved { #[codec(transparent)] pub struct T { #[codec(skip)] a: u32, b: u32 } }
        renamed { #[codec(transparent)] pub struct T { c: u32, #[codec(skip)] b: u32 } }
        shifted { #[codec(transparent)] pub struct UserId(#[codec(skip)] u32, u32); }
    }
    let (project, _) = Project::storing(&old::T { a: 1, b: 0 });
    assert_mentions(project.refusal(check_of::<moved::T>(), "T"), ["`a` wrote", "into `b`"]);
    project.release::<renamed::T>("update");
    let (project, _) = Project::storing(&narrow::UserId(1));
    assert_mentions(project.refusal(check_of::<shifted::UserId>(), "UserId"), ["`0` wrote", "into `1`"]);
}

#[test]
fn forward_compatibility_covers_what_a_type_travels_as() {
    let (project, _) = Project::storing(&wide::UserId(1));
    let finding = project.refusal(check_of::<text::UserId>().compatibility(Compatibility::Forward), "UserId");
    assert_mentions(finding, ["breaking for old readers"]);
    project.pass(|| check_of::<narrow::UserId>().compatibility(Compatibility::Forward), "update");
    assert_eq!(project.registry::<wide::UserId>().decode::<wide::UserId>(&encode(&narrow::UserId(7))).unwrap().0, 7);
}
