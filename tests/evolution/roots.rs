//! Messages that are not a user's named type: transparent types, compositions and built-in generics.

use std::fmt::Write;

use tuplewire::ErrorKind;
use tuplewire::check::Check;
use tuplewire_tests::assert_mentions;

use crate::project::{Project, check, check_of, encode, of};

#[test]
fn a_transparent_type_may_widen_and_any_other_change_is_a_finding() {
    versions! {
        narrow { #[codec(transparent)] pub struct UserId(pub u32); }
        wide { #[codec(transparent)] pub struct UserId(u64); }
        text { #[codec(transparent)] pub struct UserId(String); }
    }
    let (project, message) = Project::storing(&narrow::UserId(70_000));
    assert_mentions(project.refusal(check_of::<text::UserId>(), "UserId"), ["as `u32`", "as `String`"]);
    project.release::<wide::UserId>("update");
    let registry = project.registry::<wide::UserId>();
    assert_eq!(format!("{:?}", registry.decode::<wide::UserId>(&message).unwrap()), "UserId(70000)");
    let list = encode(&vec![narrow::UserId(1)]);
    assert_eq!(format!("{:?}", registry.decode::<Vec<wide::UserId>>(&list).unwrap()), "[UserId(1)]");
    project.release::<text::UserId>("allow:UserId");
}

#[test]
fn a_composition_may_widen_and_any_other_change_is_a_finding() {
    let (project, message) = Project::storing(&("a".to_owned(), 7u32));
    let finding = project.refusal(check_of::<(String, bool)>(), "(String, u32)");
    assert_mentions(finding, ["no longer registered", "`TUPLEWIRE_LOCK='allow:(String, u32)'`"]);
    project.release::<(String, u64)>("update");
    assert_eq!(project.read::<(String, u64)>(&message).unwrap(), r#"("a", 7)"#);
    project.release::<(String, i128)>("update");
    assert_eq!(project.read::<(String, i128)>(&message).unwrap(), r#"("a", 7)"#);
    project.release::<(String, bool)>("allow:Other, (String,i128)");
}

#[test]
fn two_compositions_that_are_in_use_together_do_not_read_each_other() {
    let project = Project::new();
    let builder = || of::<(String, u32)>().register::<(String, u64)>();
    project.pass(|| Check::new(&builder().build().unwrap()), "update");
    let registry = builder().history(&project.lock()).build().unwrap();
    let error = registry.decode::<(String, u64)>(&encode(&(String::new(), 1u32))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TypeMismatch);
}

#[test]
fn a_built_in_generic_reads_earlier_versions_of_its_arguments() {
    versions! {
        old { pub struct Person { pub age: u8 } }
        new { pub struct Person { age: u8, email: Option<String> } }
        renamed { #[codec(alias = "Person")] pub struct Human { age: u8, email: Option<String> } }
    }
    let outcome: Result<_, String> = Ok(old::Person { age: 3 });
    let (project, message) = Project::storing(&outcome);
    project.release::<Result<new::Person, String>>("update");
    assert_eq!(project.read::<Result<new::Person, String>>(&message).unwrap(), "Ok(Person { age: 3, email: None })");
    project.release::<Result<renamed::Human, String>>("update");
    assert_eq!(project.read::<Result<renamed::Human, String>>(&message).unwrap(), "Ok(Human { age: 3, email: None })");

    // Here the lock file has `Person` alone.
    let (project, _) = Project::storing(&old::Person { age: 3 });
    let read = project.registry::<new::Person>().decode::<Result<new::Person, String>>(&message);
    assert_eq!(format!("{:?}", read.unwrap()), "Ok(Person { age: 3, email: None })");
}

#[test]
fn a_tuple_reads_any_mix_of_many_earlier_versions() {
    macro_rules! releases {
        ($($module:ident $field:ident)*) => {{
            $(versions! { $module {
                #[derive(Default)] pub struct A { pub id: u8, pub $field: Option<u8> }
                #[derive(Default)] pub struct B { pub id: u8, pub $field: Option<u8> }
                #[derive(Default)] pub struct C { pub id: u8, pub $field: Option<u8> }
            } })*
            let project = Project::new();
            let mut messages = Vec::new();
            $(
                let check = check_of::<($module::A, $module::B, $module::C)>();
                assert!(project.run(check, "allow:A,B,C").is_ok());
                messages.push(encode(&<($module::A, $module::B, $module::C)>::default()));
                messages.push(encode(&<($module::A, v0::B, v7::C)>::default()));
            )*
            let registry = project.registry::<(v16::A, v16::B, v16::C)>();
            messages.iter().map(|it| registry.decode::<(v16::A, v16::B, v16::C)>(it).map(drop)).collect::<Vec<_>>()
        }};
    }
    let outcomes =
        releases!(v0 a v1 b v2 c v3 d v4 e v5 f v6 g v7 h v8 i v9 j v10 k v11 l v12 m v13 n v14 o v15 p v16 q);
    let failures = outcomes.iter().filter_map(|it| it.as_ref().err()).fold(String::new(), |mut all, error| {
        let _ = writeln!(all, "{error}");
        all
    });
    assert_eq!((outcomes.len(), &*failures), (34, ""));
}

#[test]
fn a_registered_type_that_is_also_built_in_is_guarded() {
    let beside = || of::<(bool, u8)>();
    let project = Project::new();
    project.release_all(|| beside().register::<Vec<u8>>().register::<std::time::Duration>(), "update");
    let changed = || check(beside().register::<Vec<bool>>());
    assert_mentions(project.refusal(changed(), "Vec<u8>"), ["no longer registered"]);
    assert_mentions(project.refusal(changed(), "std.Duration"), ["no longer registered"]);
    let registry = project.release_all(|| beside().register::<Vec<u16>>(), "allow:std.Duration");
    assert_eq!(registry.decode::<Vec<u16>>(&encode(&vec![200u8])).unwrap(), [200]);

    // Format 1 does not list them.
    let project = Project::new();
    project.release_all(beside, "update");
    project.downgrade();
    project.release_all(|| beside().register::<Vec<u8>>().register::<std::time::Duration>(), "");
}

#[test]
fn the_registration_that_an_error_offers_is_rust() {
    fn error<T: crate::project::Message>(value: T) -> tuplewire::Error {
        let (project, message) = Project::storing(&value);
        project.registry::<bool>().decode_any(&message).unwrap_err()
    }
    assert_mentions(error(Ok::<String, u8>(String::new())), ["`.register::<Result<String, u8>>()`"]);
    assert_mentions(error(std::collections::BTreeSet::from([1u8])), ["`Set<u8>` is not", "`.register::<T>()`"]);
}
