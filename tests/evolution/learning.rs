//! A running registry learns other versions from their schema texts.

use tuplewire::{ErrorKind, Registry, Value};
use tuplewire_tests::assert_mentions;

use crate::project::{Message, Project, encode, goes_to, of};

versions! {
    old {
        pub struct Order { pub id: u32, pub buyer: Buyer }
        pub struct Buyer { pub name: String }
        pub struct Unrelated(pub u8);
    }
    new {
        pub struct Order { pub id: u64, pub note: Option<String>, pub buyer: Buyer }
        pub struct Buyer { #[codec(alias = "name")] pub full_name: String }
    }
}

fn order(id: u64) -> new::Order {
    new::Order { id, note: Some("new".into()), buyer: new::Buyer { full_name: "xi".into() } }
}

const AS_OLD: &str = r#"Order { id: 7, buyer: Buyer { name: "xi" } }"#;

fn text_of<T: Message>() -> String {
    of::<T>().build().unwrap().schema_text::<T>().unwrap()
}

fn read<T: Message>(registry: &Registry, message: &[u8]) -> String {
    format!("{:?}", registry.decode::<T>(message).unwrap())
}

#[test]
fn a_running_registry_and_its_clones_read_what_they_have_learned() {
    let (reader, message) = (of::<old::Order>().build().unwrap(), encode(&order(7)));
    let clone = reader.clone();
    let error = reader.decode::<old::Order>(&message).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownSchema);
    assert_mentions(error, ["schema_store"]);

    reader.learn(&text_of::<new::Order>()).unwrap();
    assert_eq!(read::<old::Order>(&clone, &message), AS_OLD);
    assert!(goes_to::<old::Order>(&clone, &message));
    assert_eq!(clone.dropped_fields(), [("Order.note".to_owned(), 2)].into());
    let too_large = clone.decode::<old::Order>(&encode(&order(1 << 40))).unwrap_err();
    assert_mentions(too_large, ["Order.id", "upgrade"]);
}

#[test]
fn a_text_has_what_its_type_reaches_and_nothing_else() {
    let project = Project::new();
    let writer = project.release_all(|| of::<old::Order>().register::<old::Unrelated>(), "update");
    let text = writer.schema_text::<old::Order>().unwrap();
    assert_mentions(&text, ["tuplewire-lock 2", "type Order", "type Buyer"]);
    assert!(!text.contains("Unrelated"), "{text}");
    assert_eq!(writer.schema_text::<new::Order>().unwrap_err().kind(), ErrorKind::UnknownType);
    assert_mentions(writer.schema_text::<Value>().unwrap_err(), ["what it holds"]);

    let reader = of::<new::Order>().history(&text).build().unwrap();
    let message = encode(&old::Order { id: 1, buyer: old::Buyer { name: "xi".into() } });
    assert_eq!(reader.decode::<new::Order>(&message).unwrap().buyer.full_name, "xi");
}

#[test]
fn a_learned_type_is_read_in_compositions_that_no_text_names() {
    let reader = of::<old::Order>().build().unwrap();
    reader.learn(&text_of::<new::Order>()).unwrap();
    assert_eq!(read::<Vec<old::Order>>(&reader, &encode(&vec![order(7)])), format!("[{AS_OLD}]"));
}

#[test]
fn a_whole_lock_file_teaches_all_its_versions() {
    versions! { newest { pub struct Buyer { pub full_name: String, pub age: Option<u8> } } }
    let (project, _) = Project::storing(&old::Buyer { name: String::new() });
    project.release::<new::Buyer>("update");
    project.release::<newest::Buyer>("update");
    let reader = of::<old::Buyer>().build().unwrap();
    reader.learn(&project.lock().replace('\n', "\r\n")).unwrap();
    for message in [encode(&order(0).buyer), encode(&newest::Buyer { full_name: "xi".into(), age: None })] {
        assert_eq!(read::<old::Buyer>(&reader, &message), r#"Buyer { name: "xi" }"#);
    }
}

versions! {
    first { pub struct Item { pub price: u32 } }
    renamed { pub struct Item { #[codec(alias = "price")] pub net: u32 } }
    reused { pub struct Item { pub net: u32, pub price: Option<u32> } }
}

#[test]
fn a_reader_without_a_lock_file_follows_a_field_whose_name_was_reused() {
    let (project, _) = Project::storing(&first::Item { price: 0 });
    project.release::<renamed::Item>("update");
    project.release::<reused::Item>("update");
    let reader = of::<first::Item>().build().unwrap();
    reader.learn(&project.registry::<reused::Item>().schema_text::<reused::Item>().unwrap()).unwrap();
    assert_eq!(read::<first::Item>(&reader, &encode(&reused::Item { net: 10, price: Some(12) })), "Item { price: 10 }");
}

#[test]
fn a_writer_on_another_branch_is_read_by_the_readers_own_history() {
    versions! { branch { pub struct Item { pub price: u32, pub colour: Option<u8> } } }
    let (project, _) = Project::storing(&first::Item { price: 0 });
    project.release::<renamed::Item>("update");
    project.release::<reused::Item>("update");
    let (other, _) = Project::storing(&first::Item { price: 0 });
    other.release::<branch::Item>("update");

    let reader = project.registry::<reused::Item>();
    reader.learn(&other.registry::<branch::Item>().schema_text::<branch::Item>().unwrap()).unwrap();
    let message = encode(&branch::Item { price: 10, colour: None });
    assert_eq!(read::<reused::Item>(&reader, &message), "Item { net: 10, price: None }");
}

#[test]
fn a_writer_without_a_lock_file_is_matched_by_todays_names() {
    versions! { lockless { pub struct Item { pub net: u32, pub price: Option<u32>, pub colour: Option<u8> } } }
    let (project, _) = Project::storing(&first::Item { price: 0 });
    project.release::<renamed::Item>("update");
    project.release::<reused::Item>("update");
    let reader = project.registry::<reused::Item>();
    reader.learn(&text_of::<lockless::Item>()).unwrap();
    let message = encode(&lockless::Item { net: 10, price: Some(12), colour: None });
    assert_eq!(read::<reused::Item>(&reader, &message), "Item { net: 10, price: Some(12) }");
}

#[test]
fn a_renamed_type_and_a_wider_transparent_one_are_learned() {
    versions! {
        before { #[codec(transparent)] pub struct Id(pub u32); }
        after {
            #[codec(transparent)] pub struct Id(pub u64);
            #[codec(alias = "Item")] pub struct Article { pub price: u32 }
        }
    }
    let reader = of::<before::Id>().register::<first::Item>().build().unwrap();
    assert_eq!(reader.decode::<before::Id>(&encode(&after::Id(5))).unwrap_err().kind(), ErrorKind::TypeMismatch);
    reader.learn(&text_of::<after::Id>()).unwrap();
    reader.learn(&text_of::<after::Article>()).unwrap();
    assert_eq!(read::<before::Id>(&reader, &encode(&after::Id(5))), "Id(5)");
    assert!(goes_to::<first::Item>(&reader, &encode(&after::Article { price: 1 })));
}

#[test]
fn a_migration_reads_a_learned_version() {
    versions! { cents { pub struct Item { pub cents: u64 } } }
    let migration = |old: first::Item| Ok(cents::Item { cents: u64::from(old.price) * 100 });
    let reader = Registry::builder().migration(migration).build().unwrap();
    reader.learn(&text_of::<first::Item>()).unwrap();
    assert_eq!(read::<cents::Item>(&reader, &encode(&first::Item { price: 2 })), "Item { cents: 200 }");
}

#[test]
fn learning_makes_no_wrong_type_or_breaking_change_readable() {
    versions! { text { pub struct Item { pub price: String } } }
    let reader = of::<first::Item>().register::<old::Order>().build().unwrap();
    let bare = Registry::builder().build().unwrap();
    for text in [text_of::<text::Item>(), text_of::<new::Order>(), bare.schema_text::<Vec<u32>>().unwrap()] {
        reader.learn(&text).unwrap();
    }
    let breaking = reader.decode::<first::Item>(&encode(&text::Item { price: "1".into() })).unwrap_err();
    assert_eq!(breaking.kind(), ErrorKind::Incompatible);
    assert_mentions(breaking, ["Item.price", "`String`"]);
    assert_mentions(reader.decode::<first::Item>(&encode(&order(1))).unwrap_err(), ["holds `Order`, not `Item`"]);
    let other_list = reader.decode::<Vec<u64>>(&bare.encode(&vec![1u32]).unwrap()).unwrap_err();
    assert_eq!(other_list.kind(), ErrorKind::TypeMismatch);
}

#[test]
fn an_edited_text_teaches_nothing() {
    let reader = of::<old::Order>().build().unwrap();
    let text = text_of::<new::Order>();
    for edited in [text.replace("id: u64", "id: i64"), text.replacen(" Order\n", " Buyer\n", 1)] {
        let error = reader.learn(&edited).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Lock);
        assert_mentions(error, ["does not match its fingerprint"]);
    }
    assert_eq!(reader.decode::<old::Order>(&encode(&order(7))).unwrap_err().kind(), ErrorKind::UnknownSchema);
}

#[test]
fn a_registry_may_cross_a_caught_panic() {
    let registry = of::<first::Item>().build().unwrap();
    assert!(std::panic::catch_unwind(|| registry.encode(&first::Item { price: 1 }).is_ok()).unwrap());
}
