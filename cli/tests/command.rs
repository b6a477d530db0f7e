//! The command, run as a user would.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;
use tuplewire::check::Check;
use tuplewire::{Codec, DecodeOwned, Registry};

/// The exit status, standard output and standard error.
fn run(directory: &Path, arguments: &str, input: &[u8]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tuplewire"));
    command.args(arguments.split(' ')).current_dir(directory).env_remove("CLICOLOR_FORCE");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!stdout.contains('\x1b'), "colour in a pipe");
    (output.status.code().unwrap(), stdout, stderr)
}

fn locked<T: DecodeOwned + Send + 'static>(path: &Path) -> Registry {
    let registry = Registry::builder().register::<T>().build().unwrap();
    let _ = Check::new(&registry).lock_mode(tuplewire::check::LockMode::Update).run(path);
    registry
}

/// Makes `next` the lock file that follows `old`.
fn updated<T: DecodeOwned + Send + 'static>(old: &Path, next: &Path) {
    std::fs::copy(old, next).unwrap();
    let registry = Registry::builder().register::<T>().build().unwrap();
    Check::new(&registry).lock_mode("allow:Person".parse().unwrap()).assert(next);
}

fn parsed(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}

#[derive(Codec)]
struct Person {
    age: u32,
    name: String,
}

#[derive(Codec)]
#[codec(name = "Person")]
struct Wider {
    age: u64,
    name: String,
}

#[test]
fn json_loses_nothing() {
    type ByText = BTreeMap<String, Option<Option<u8>>>;
    #[derive(Codec)]
    enum Kind {
        Plain,
        Pair(u8, ()),
    }
    #[derive(Codec)]
    struct Awkward {
        big: (u64, i128, u32),
        floats: [f64; 4],
        bytes: Vec<u8>,
        maps: (BTreeMap<(u8, bool), f32>, ByText),
        kinds: Vec<Kind>,
        #[codec(serde)]
        opaque: String,
    }
    let awkward = Awkward {
        big: (u64::MAX, -1 << 53, 7),
        floats: [f64::NAN, -f64::NAN, f64::NEG_INFINITY, -0.0],
        bytes: vec![0, 255],
        maps: ([((1, true), 0.1)].into(), [("\x1b".to_owned(), None), ("b".to_owned(), Some(None))].into()),
        kinds: vec![Kind::Plain, Kind::Pair(1, ())],
        opaque: "a".to_owned(),
    };
    let directory = tempfile::tempdir().unwrap();
    let message = locked::<Awkward>(&directory.path().join("lock")).encode(&awkward).unwrap();
    let expected = json!({
        "big": ["18446744073709551615", "-9007199254740992", 7],
        "floats": ["NaN", "NaN:0xfff8000000000000", "-Infinity", -0.0],
        "bytes": { "hex": "00ff" },
        "maps": [[[[1, true], 0.1]], { "\x1b": null, "b": { "Some": null } }],
        "kinds": ["Plain", { "Pair": [1, []] }],
        "opaque": { "codec": "Serde", "version": null, "hex": "0161" },
    });
    assert_eq!(parsed(&run(directory.path(), "inspect --lock lock", &message).1)["value"], expected);
    assert_eq!(run(directory.path(), "inspect --lock lock --explain", &message).0, 0);
}

#[test]
fn a_message_comes_from_a_file_or_hex_and_damage_shows_how_far_it_got() {
    let directory = tempfile::tempdir().unwrap();
    let registry = locked::<Person>(&directory.path().join("lock"));
    let message = registry.encode(&Person { age: 300, name: "xi".into() }).unwrap();
    std::fs::write(directory.path().join("message"), &message).unwrap();
    let inspect = |more: &str, input: &[u8]| run(directory.path(), &format!("inspect --lock lock {more}"), input);
    let whole = inspect("message", b"");
    assert_eq!((whole.0, &parsed(&whole.1)["value"]), (0, &json!({ "age": 300, "name": "xi" })));
    assert_eq!(inspect(&format!("--hex 0x{}", hex::encode_upper(&message)), b""), whole);
    assert_eq!(
        inspect("--hex -", message.iter().map(|byte| format!("{byte:02x} \r\n")).collect::<String>().as_bytes()),
        whole
    );

    let (status, shown, error) = inspect("-", &message[..message.len() - 1]);
    assert!(status == 1 && shown.contains(".age: u32 300") && shown.contains("2 bytes that were not read"), "{shown}");
    assert!(error.contains("Person.name, at byte 13"), "{error}");
    assert_eq!(
        parsed(&inspect("--json", &message[..13]).1)["bytes"][1],
        json!({ "offset": 10, "hex": "ac02", "path": ".age", "meaning": "u32 300" })
    );

    let list = registry.encode(&Vec::<Person>::new()).unwrap();
    assert!(matches!(inspect("-", &list), (1, _, error) if error.contains("--type")));
    assert_eq!(parsed(&inspect("--type Vec<Person>", &list).1)["type"], "Vec<Person>");
    assert_eq!(parsed(&inspect("-", &registry.encode("built in").unwrap()).1)["value"], "built in");
    assert_eq!(["--hex abc", "missing", "--nonsense"].map(|misuse| inspect(misuse, b"").0), [2; 3]);
}

#[test]
fn diff_gives_the_class_and_the_order_and_fails_only_for_a_break() {
    #[derive(Codec)]
    #[codec(name = "Person")]
    struct Shorter {
        age: u32,
    }
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    locked::<Person>(&path("old"));
    updated::<Wider>(&path("old"), &path("wider"));
    updated::<Shorter>(&path("old"), &path("shorter"));
    let cases = [
        ("old old", 0, "compatible", "any"),
        ("old wider", 0, "compatible", "readers-first"),
        ("old shorter", 0, "lossy", "readers-first"),
        ("wider old", 1, "breaking", "writers-first"),
        ("wider shorter", 1, "breaking", "none"),
    ];
    for (locks, status, class, order) in cases {
        let (actual, document, _) = run(directory.path(), &format!("diff --json {locks}"), b"");
        assert_eq!(
            (actual, &parsed(&document)["class"], &parsed(&document)["order"]),
            (status, &json!(class), &json!(order)),
            "{locks}"
        );
    }
    let expected = "compatible  Person.age: was `u32`, is `u64`\n\n\
        In new messages, old readers that have the new lock file would:\nrefuse      Person.age\n\n\
        Deploying Person: readers first: old readers refuse new messages without the new lock file, and some or all with it.\n";
    assert_eq!(run(directory.path(), "diff old wider", b"").1, expected);
    assert_eq!(run(directory.path(), "diff old missing", b"").0, 2);
}

#[test]
fn diff_says_what_old_readers_do_without_the_new_lock_and_sees_compositions() {
    #[derive(Codec)]
    #[codec(name = "Person")]
    struct Longer {
        age: u32,
        name: String,
        email: Option<String>,
    }
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    locked::<Person>(&path("old"));
    updated::<Longer>(&path("old"), &path("longer"));
    let shown = run(directory.path(), "diff old longer", b"").1;
    assert!(shown.contains("refuse new messages without the new lock file, and drop data with it"), "{shown}");

    locked::<(String, u32)>(&path("narrow"));
    updated::<(String, u64)>(&path("narrow"), &path("wide"));
    let (status, shown, _) = run(directory.path(), "diff narrow wide", b"");
    assert!(status == 0 && shown.contains("was `(String, u32)`, is `(String, u64)`"), "{shown}");
    assert_eq!(run(directory.path(), "diff wide narrow", b"").0, 1);
}

#[test]
fn diff_gives_a_type_the_order_of_the_types_in_it() {
    #[derive(Codec)]
    struct Team(Vec<Person>);
    #[derive(Codec)]
    #[codec(name = "Team")]
    struct WiderTeam(Vec<Wider>);

    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    locked::<Team>(&path("old"));
    updated::<WiderTeam>(&path("old"), &path("new"));
    let document = parsed(&run(directory.path(), "diff --json old new", b"").1);
    assert_eq!(document["orders"], json!({ "Person": "readers-first", "Team": "readers-first" }));
}

/// The lock file has 4,096 combinations of versions for each of its 1,000 compositions.
#[test]
fn inspect_reads_a_lock_of_many_compositions_in_little_memory() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("lock");
    macro_rules! releases {
        ($($field:ident)*) => {$({
            #[derive(Codec)]
            struct A { $field: Option<u8> }
            #[derive(Codec)]
            struct B { $field: Option<u8> }
            #[derive(Codec)]
            struct C { $field: Option<u8> }
            let registry = Registry::builder().register::<(A, B, C)>().build().unwrap();
            Check::new(&registry).lock_mode("allow:A,B,C".parse().unwrap()).assert(&path);
            let message = registry.encode(&(A { $field: Some(1) }, B { $field: None }, C { $field: None }));
            std::fs::write(directory.path().join(stringify!($field)), message.unwrap()).unwrap();
        })*};
    }
    releases!(a b c d e f g h i j k l m n o p);
    let mut text = std::fs::read_to_string(&path).unwrap();
    text.extend((0..1000).map(|length| format!("composition (A, B, [C; {length}])\n")));
    std::fs::write(&path, text).unwrap();
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -v 400000 && exec "$0" inspect --lock lock c"#, env!("CARGO_BIN_EXE_tuplewire")])
        .current_dir(directory.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(parsed(str::from_utf8(&output.stdout).unwrap())["value"][0], json!({ "c": 1 }));
}

#[test]
fn a_value_field_is_opened_if_its_type_is_known() {
    #[derive(Codec)]
    struct Envelope {
        items: Vec<tuplewire::Value>,
        last: u8,
    }
    let directory = tempfile::tempdir().unwrap();
    locked::<(Envelope, Person)>(&directory.path().join("lock"));
    let writer = Registry::builder().register::<(Envelope, Person)>().register::<Vec<i8>>().build().unwrap();
    let person = tuplewire::Value::new(Person { age: 3, name: "xi".into() });
    let mut message =
        writer.encode(&Envelope { items: vec![person, tuplewire::Value::new(vec![1i8])], last: 9 }).unwrap();
    let known = json!({ "type": "Person", "value": { "age": 3, "name": "xi" } });
    let unknown = json!({ "message": { "hex": hex::encode(writer.encode(&vec![1i8]).unwrap()) } });
    let shown = parsed(&run(directory.path(), "inspect --lock lock", &message).1);
    assert_eq!(shown["value"], json!({ "items": [known, unknown], "last": 9 }));
    let explained = run(directory.path(), "inspect --lock lock --explain", &message).1;
    let age = explained.lines().find(|line| line.ends_with(".items[0](Person).age: u32 3")).unwrap();
    assert!(age.trim_start().starts_with("22  03 "), "{explained}");

    message[24] = 0xff;
    let (status, _, error) = run(directory.path(), "inspect --lock lock", &message);
    assert!(status == 1 && error.contains("Envelope.items[0](Person).name, at byte 24"), "{error}");
}
