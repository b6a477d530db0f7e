//! Which instance of a generic type, or which composition, takes the place of one that is gone.

use tuplewire_tests::assert_mentions;

use crate::project::{Project, check, check_of, encode, goes_to, of};

versions! {
    bare { pub struct Page<T> { pub item: T } }
    defaulted { pub struct Page<T> { item: T, #[codec(default)] number: u8 } }
    required { pub struct Page<T> { item: T, number: u8 } }
}
use bare::Page;

#[test]
fn instances_follow_their_renamed_arguments() {
    versions! {
        old { pub struct A(pub u8); pub struct B(pub bool); }
        new { #[codec(alias = "A")] pub struct Z(u8); #[codec(alias = "B")] pub struct Y(bool); }
    }
    let (project, message) = Project::storing(&(Page { item: old::A(1) }, Page { item: old::B(true) }));
    project.release::<(Page<new::Z>, Page<new::Y>)>("update");
    assert_mentions(project.read::<(Page<new::Z>, Page<new::Y>)>(&message).unwrap(), ["Z(1)", "Y(true)"]);
}

#[test]
fn an_unrelated_instance_is_not_taken_for_a_later_version() {
    let (project, _) = Project::storing(&Page { item: 1u32 });
    assert_mentions(project.refusal(check_of::<Page<String>>(), "Page<u32>"), ["register it again beside"]);
    project.release_all(|| of::<Page<u64>>().register::<Page<String>>(), "update");

    let (project, _) = Project::storing(&Page { item: 1u32 });
    project.release::<defaulted::Page<u32>>("update");
    project.release::<defaulted::Page<u64>>("update");
    project.release_all(|| of::<defaulted::Page<u64>>().register::<defaulted::Page<String>>(), "update");
    let required = of::<required::Page<u64>>().register::<required::Page<String>>();
    assert_mentions(project.refusal(check(required), "Page<u64>.number"), ["without a default"]);
}

#[test]
fn decode_any_gives_old_messages_to_the_type_that_replaced_theirs() {
    macro_rules! replaced {
        ($value:expr, [$($old:ty),*] => [$heir:ty, $other:ty]) => {{
            let project = Project::new();
            project.release_all(|| tuplewire::Registry::builder()$(.register::<$old>())*, "update");
            let registry = project.release_all(|| of::<$heir>().register::<$other>(), "update");
            assert!(goes_to::<$heir>(&registry, &encode(&$value)), "{}", project.lock());
        }};
    }
    replaced!(Page { item: 1u32 }, [Page<u32>, Page<i64>] => [Page<u64>, Page<i64>]);
    replaced!(Page { item: 1u16 }, [Page<u16>, Page<u32>] => [Page<u64>, Page<u32>]);
    replaced!((true, 1u32), [(bool, u32), (bool, i32)] => [(bool, u64), (bool, i64)]);
    replaced!((true, 1u16), [(bool, u16), (bool, u32)] => [(bool, u64), (bool, u32)]);
    replaced!(Ok::<u32, u8>(1), [Result<u32, u8>, Result<i32, u8>] => [Result<u64, u8>, Result<i64, u8>]);
}

#[test]
fn the_instances_in_a_file_of_format_1_share_their_renames() {
    versions! { renamed { pub struct Page<T> { #[codec(alias = "item")] entry: T } } }
    let (project, message) = Project::storing(&Page { item: 1u8 });
    project.release_all(|| of::<renamed::Page<u8>>().register::<renamed::Page<String>>(), "update");
    project.downgrade();
    let registry = project.release_all(|| of::<renamed::Page<u16>>().register::<renamed::Page<String>>(), "update");
    assert!(goes_to::<renamed::Page<u16>>(&registry, &message));
}
