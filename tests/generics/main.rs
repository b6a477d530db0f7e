//! The check's warning of a generic type without an instance. It has its own crate, whose types can all be linked.

use tuplewire::check::{Check, LockMode};
use tuplewire::{Codec, Registry, RegistryBuilder};
use tuplewire_tests::assert_mentions;

#[derive(Codec)]
struct Page<T>(Vec<T>);

#[derive(Codec)]
struct Nested<const N: usize>([u8; N]);

#[derive(Codec)]
#[codec(name = "Nested")]
#[allow(dead_code)]
struct NestedView<'a, const N: usize>([u8; N], #[codec(skip)] std::marker::PhantomData<&'a ()>);

#[derive(Codec)]
#[codec(transparent)]
struct Id<T>(T);

#[derive(Codec)]
struct Holder(Nested<2>, Id<u8>);

mod other {
    tuplewire::namespace!("other");

    #[derive(tuplewire::Codec)]
    pub struct Page<T>(T);
}

/// The warnings of a check that passes.
#[track_caller]
fn warnings(builder: RegistryBuilder, excused: &[&str]) -> Vec<String> {
    let lock = tempfile::NamedTempFile::new().unwrap();
    let check = excused.iter().fold(Check::new(&builder.build().unwrap()), |check, name| check.excuse(*name));
    let report = check.lock_mode(LockMode::Update).run(lock.path());
    assert!(report.is_ok(), "{report}");
    report.warnings().map(str::to_owned).collect()
}

#[test]
fn a_generic_type_without_an_instance_is_a_warning() {
    // `Blurry` is a fallback type of the tests' library.
    let found = warnings(Registry::builder().linked().linked_from(["generics"]), &["Blurry"]);
    let [plain, in_namespace] = &found[..] else { panic!("{found:?}") };
    assert_mentions(plain, ["`Page` (", "main.rs:", ".register::<Page<..>>()", "excuse(\"Page\")"]);
    assert_mentions(in_namespace, ["`other.Page` (", "excuse(\"other.Page\")"]);
}

#[test]
fn an_instance_or_an_excuse_ends_it() {
    let linked = || Registry::builder().linked_from(["generics"]);
    assert_eq!(warnings(linked().register::<Page<u8>>(), &[]).len(), 1);
    assert_eq!(warnings(linked().register::<Page<u8>>(), &["other.Page"]), [""; 0]);
    assert_eq!(warnings(linked().register_as::<other::Page<u8>>("Renamed"), &["Page"]), [""; 0]);
}

#[test]
fn an_instance_in_a_former_type_ends_it() {
    let migrate = |old: Page<u8>| Ok(Holder(Nested([0; 2]), Id(old.0.len() as u8)));
    let found = warnings(Registry::builder().linked_from(["generics"]).migration(migrate), &["other.Page"]);
    assert!(!found.iter().any(|warning| warning.contains("is generic")), "{found:?}");
}

#[test]
fn a_crate_that_the_registry_does_not_link_gets_none() {
    assert_eq!(warnings(Registry::builder().register::<Holder>(), &[]), [""; 0]);
    assert_eq!(warnings(Registry::builder().linked_from(["tuplewire_tests"]), &["Blurry"]), [""; 0]);
}
