//! `tuplewire generate`, run as a user would. `bindings/run` compiles and tries what it writes.

#[path = "../../bindings/shop/types.rs"]
mod shop;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::json;
use tempfile::TempDir;
use tuplewire::Registry;
use tuplewire::check::{Check, LockMode};

use crate::shop::{Basket, FormerPrice, Id, LaterOrder, Line, Order, Place, Status};

const BOTH: &[&str] = &["--java", "java", "--package", "com.shop", "--python", "shop.py"];

fn bindings() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../bindings")
}

/// The exit status, and standard output with standard error after it.
fn generate(directory: &Path, arguments: &[&str], more: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tuplewire"));
    let output = command.arg("generate").args(arguments).args(more).current_dir(directory).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// A directory with the shop's lock file.
fn project() -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    fs::copy(bindings().join("shop/codec.lock"), directory.path().join("codec.lock")).unwrap();
    directory
}

fn generated_project() -> TempDir {
    let directory = project();
    assert_eq!(generate(directory.path(), BOTH, &[]).0, 0);
    directory
}

#[track_caller]
fn assert_says((status, text): (i32, String), expected_status: i32, part: &str) {
    assert!(status == expected_status && text.contains(part), "{status}: {text}");
}

#[test]
fn the_files_of_the_shop_are_what_rust_writes() {
    let registry = shop::builder().build().unwrap();
    Check::new(&registry).samples::<u16>([42]).assert(bindings().join("shop/codec.lock"));
    let later = Registry::builder().register_as::<LaterOrder>("Order").build().unwrap();
    let former = Registry::builder().register_as::<FormerPrice>("Price").build().unwrap();
    let basket = Basket {
        key: uuid::Uuid::from_u128(7),
        at: SystemTime::UNIX_EPOCH + Duration::new(1_700_000_000, 1),
        lines: vec![Line { quantity: 255, weight: 0.5 }],
        tags: ["a".into(), "茶".into()].into(),
        stock: [(Place { row: 1 }, -1)].into(),
        letter: '𝄞',
        code: [1, 2],
        change: Some(None),
        class: 3.try_into().unwrap(),
        total: u64::MAX,
        pin: 42,
    };
    let shipped = || Status::Shipped { city: "Oslo".into(), day: 3 };
    let later_order = LaterOrder { note: Some("rush".into()), id: 7, item: "tea".into(), status: shipped() };
    let messages = [
        ("order", registry.encode(&Order { id: 7, item: "tea".into(), status: shipped() })),
        ("later-order", later.encode(&later_order)),
        ("basket", registry.encode(&basket)),
        ("id", registry.encode(&Id(300))),
        ("former-price", former.encode(&FormerPrice { euros: 2 })),
    ];
    let messages = messages.map(|(name, message)| format!("{name} {}\n", hex::encode(message.unwrap()))).concat();
    for (name, text) in [("messages.hex", messages), ("later.lock", later.schema_text::<LaterOrder>().unwrap())] {
        let stored = fs::read_to_string(bindings().join("shop").join(name)).unwrap_or_default();
        assert!(stored == text, "{name} must be:\n{text}");
    }
}

#[test]
fn the_source_that_is_committed_is_up_to_date() {
    let places = ["--java", "java/src/test/java", "--package", "shop", "--python", "python/tests/shop.py"];
    assert_says(generate(&bindings(), &places, &["--lock", "shop/codec.lock", "--check"]), 0, "up to date");
}

#[test]
fn the_check_finds_source_that_is_missing_edited_or_left_over_and_changes_nothing() {
    let directory = project();
    assert_says(generate(directory.path(), BOTH, &["--check"]), 1, "Stale: shop.py");
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);

    assert_says(generate(directory.path(), BOTH, &[]), 0, "Wrote java/com/shop/Order.java");
    let order = directory.path().join("java/com/shop/Order.java");
    let text = fs::read_to_string(&order).unwrap();
    fs::write(order.with_file_name("Gone.java"), &text).unwrap();
    fs::write(&order, text.replace("item", "article")).unwrap();
    let (status, report) = generate(directory.path(), BOTH, &["--check", "--json"]);
    let expected = json!({ "stale": ["java/com/shop/Order.java"], "left_over": ["java/com/shop/Gone.java"] });
    let report = serde_json::Deserializer::from_str(&report).into_iter::<serde_json::Value>().next().unwrap();
    assert_eq!((status, report.unwrap()), (1, expected));

    assert_says(generate(directory.path(), BOTH, &[]), 0, "Removed java/com/shop/Gone.java");
    assert_eq!(fs::read_to_string(&order).unwrap(), text);
}

#[test]
fn other_line_ends_in_the_lock_or_the_source_are_not_stale() {
    let directory = generated_project();
    for name in ["codec.lock", "shop.py", "java/com/shop/CodecLock.java"] {
        let path = directory.path().join(name);
        fs::write(&path, fs::read_to_string(&path).unwrap().replace('\n', "\r\n")).unwrap();
    }
    assert_says(generate(directory.path(), BOTH, &["--check"]), 0, "up to date");
}

#[test]
fn a_file_that_somebody_wrote_is_neither_replaced_nor_removed() {
    let directory = generated_project();
    let [helper, module] = ["java/com/shop/Helper.java", "shop.py"].map(|name| directory.path().join(name));
    fs::write(&helper, "class Helper {}").unwrap();
    assert_says(generate(directory.path(), BOTH, &[]), 0, "up to date");
    fs::write(&module, "print(1)").unwrap();
    assert_says(generate(directory.path(), BOTH, &["--type", "Order"]), 2, "shop.py was not generated");
    assert_eq!([helper, module].map(|path| fs::read_to_string(path).unwrap()), ["class Helper {}", "print(1)"]);
    assert!(directory.path().join("java/com/shop/Basket.java").exists());
}

#[test]
fn a_chosen_type_brings_what_it_holds_and_no_more() {
    let directory = project();
    assert_eq!(generate(directory.path(), BOTH, &["--type", "Option<Order>"]).0, 0);
    let has = |name| directory.path().join(format!("java/com/shop/{name}.java")).exists();
    assert_eq!(["Order", "Status", "Basket"].map(has), [true, true, false]);
    assert_says(generate(directory.path(), BOTH, &["--type", "Ordre"]), 2, "Ordre");
}

#[test]
fn a_package_must_be_a_name() {
    let directory = project();
    for package in ["../up", "a;b", "com.class", "", "com..shop"] {
        assert_says(generate(directory.path(), &["--java", "java", "--package", package], &[]), 2, "package");
    }
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_version_that_only_a_migration_reads_is_warned_of() {
    assert_says(generate(project().path(), BOTH, &[]), 0, "migration");
}

#[test]
fn no_two_files_clash_where_the_case_of_a_name_means_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let registry = Registry::builder().register_as::<Line>("a.b.CodecLock").register_as::<Place>("a.c.codeclock");
    Check::new(&registry.build().unwrap()).lock_mode(LockMode::Update).assert(directory.path().join("codec.lock"));
    assert_eq!(generate(directory.path(), BOTH, &[]).0, 0);
    let files = directory.path().join("java/com/shop").read_dir().unwrap();
    let names: std::collections::BTreeSet<_> =
        files.map(|file| file.unwrap().file_name().to_ascii_lowercase()).collect();
    assert_eq!(names.len(), 5, "{names:?}");
}

#[test]
fn text_from_the_lock_file_stays_text() {
    let directory = project();
    let (path, text) = (directory.path().join("codec.lock"), "*/ \"\"\" \\u0022 \u{202e} end");
    let lock = fs::read_to_string(&path).unwrap().replace("for u16\n", &format!("for {text}\n    + note {text}\n"));
    fs::write(&path, lock).unwrap();
    assert_says(generate(directory.path(), BOTH, &[]), 0, "Wrote");
    let spellings = [
        ("shop.py", r#"*/ \"\"\" \\u0022 \u202e end"#),
        ("java/com/shop/CodecLock.java", r#"*/ \"\"\" \134u0022 \u202e end"#),
        ("java/com/shop/DigitsOfU16.java", "&#42;&#47; &#34;&#34;&#34; &#92;u0022 &#8238; end"),
    ];
    for (name, spelling) in spellings {
        let source = fs::read_to_string(directory.path().join(name)).unwrap();
        assert!(source.contains(spelling) && !source.replace(spelling, "").contains("u0022"), "{source}");
    }
}
