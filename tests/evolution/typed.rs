use std::collections::BTreeMap;
use std::fmt::Debug;

use tuplewire::check::Check;
use tuplewire::{Codec, CodecFor, DecodeOwned, ErrorKind, Reader, Registry, Result, Writer};
use tuplewire_tests::assert_mentions;

/// The message of `value`, and its writer's lock file.
fn stored<W: DecodeOwned + Send + 'static>(value: &W) -> (Vec<u8>, String) {
    let (registry, lock) = (Registry::builder().register::<W>().build().unwrap(), tempfile::tempdir().unwrap());
    let _ = Check::new(&registry).lock_mode(tuplewire::check::LockMode::Update).run(lock.path().join("lock"));
    (registry.encode(value).unwrap(), std::fs::read_to_string(lock.path().join("lock")).unwrap())
}

/// Also asserts that typed and dynamic decoding agree, and that no cut of the message decodes.
fn read<R: DecodeOwned + Send + Debug + 'static>(value: &(impl DecodeOwned + Send + 'static)) -> Result<String> {
    let (message, lock) = stored(value);
    let registry = Registry::builder().register::<R>().history(&lock).build().unwrap();
    let typed = registry.decode::<R>(&message).map(|value| format!("{value:?}"));
    let dynamic = registry.decode_any(&message).map(|value| format!("{:?}", value.downcast::<R>().unwrap()));
    assert_eq!(typed.as_ref().ok(), dynamic.as_ref().ok());
    assert!((0..message.len()).all(|end| registry.decode::<R>(&message[..end]).is_err()));
    typed
}

#[test]
fn a_field_that_is_removed_or_moved_shifts_no_other() {
    versions! {
        old { pub struct S { pub a: String, pub b: String, pub c: String, pub d: String } }
        removed { pub struct S { a: String, c: String, d: String } }
        swapped { pub struct S { a: String, d: String, c: String, b: String } }
    }
    let value = old::S { a: "a".into(), b: "b".into(), c: "c".into(), d: "d".into() };
    assert_eq!(read::<removed::S>(&value).unwrap(), r#"S { a: "a", c: "c", d: "d" }"#);
    assert_eq!(read::<swapped::S>(&value).unwrap(), r#"S { a: "a", d: "d", c: "c", b: "b" }"#);
}

#[test]
fn a_narrowed_field_is_refused_with_the_difference() {
    versions! {
        old { pub struct Person { pub age: i64 } }
        new { pub struct Person { age: i16 } }
    }
    let error = read::<new::Person>(&old::Person { age: 3 }).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Incompatible);
    assert_mentions(error, ["Person.age: was `i64`, is `i16` (breaking)"]);
}

#[test]
fn changes_apply_at_any_depth_and_in_compositions() {
    versions! {
        old {
            pub struct Tree { pub size: u8, pub kids: std::collections::BTreeMap<u16, Option<Tree>>, pub kind: Kind, pub gone: Gone }
            pub enum Kind { Oak, Fir { needles: f32 }, Palm(String) }
            pub struct Gone(#[codec(serde)] pub String, pub Vec<(i128, char)>);
        }
        new {
            #[codec(alias = "Tree")]
            pub struct Plant {
                kind: Kind,
                #[codec(alias = "size")] height: Option<i64>,
                #[codec(default = "super::seven")] age: u8,
                kids: std::collections::BTreeMap<u32, Option<Plant>>,
            }
            pub enum Kind { #[codec(alias = "Fir")] Spruce { cones: Option<u8>, needles: f64 }, #[codec(other)] Unknown, Oak }
        }
    }
    let tree = |size, kind, kids| old::Tree { size, kids, kind, gone: old::Gone("x".into(), vec![(-1, '中')]) };
    let kids = [(300, Some(tree(2, old::Kind::Palm("date".into()), BTreeMap::new()))), (301, None)];
    let expected = "[Plant { kind: Spruce { cones: None, needles: 0.5 }, height: Some(200), age: 7, kids: {\
        300: Some(Plant { kind: Unknown, height: Some(2), age: 7, kids: {} }), 301: None} }, \
        Plant { kind: Oak, height: Some(0), age: 7, kids: {} }]";
    let trees = vec![tree(200, old::Kind::Fir { needles: 0.5 }, kids.into()), tree(0, old::Kind::Oak, BTreeMap::new())];
    assert_eq!(read::<Vec<new::Plant>>(&trees).unwrap(), expected);
}

fn seven() -> u8 {
    7
}

#[test]
fn an_old_message_lends_its_text_and_dropped_fields_are_counted() {
    versions! {
        old { pub struct S { pub gone: u8, pub text: String } }
        new { pub struct S<'a> { pub text: &'a str, pub more: Option<&'a [u8]> } }
    }
    let (message, lock) = stored(&old::S { gone: 1, text: "lent".into() });
    let registry = Registry::builder().register::<new::S>().history(&lock).build().unwrap();
    for _ in 0..2 {
        let view: new::S = registry.decode(&message).unwrap();
        assert!(view.text == "lent" && view.more.is_none() && message.as_ptr_range().contains(&view.text.as_ptr()));
    }
    assert_eq!(registry.dropped_fields(), [("S.gone".to_owned(), 2)].into());

    let error = Registry::builder().register::<new::S>().build().unwrap().decode::<new::S>(&message).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownSchema);
    assert_mentions(
        error,
        [&hex::encode(&message[5..10]), &format!("{:010x}", registry.types()[0].fingerprint()), ".history_file(path)"],
    );
}

#[test]
fn a_hand_written_codec_is_told_the_writers_version() {
    #[derive(Codec, Debug)]
    #[codec(with = First, name = "Visit")]
    struct Old(u8);
    #[derive(Codec, Debug)]
    #[codec(with = Second, name = "Visit")]
    struct New(u8, String);
    struct First;
    struct Second;
    #[tuplewire::codec(carries(0), name = "VisitCodec")]
    impl CodecFor<Old> for First {
        fn encode(old: &Old, out: &mut Writer) -> Result<()> {
            out.put(&old.0)
        }
        fn decode(input: &mut Reader) -> Result<Old> {
            input.get().map(Old)
        }
    }
    #[tuplewire::codec(carries(0, 1), name = "VisitCodec", version = 2)]
    impl CodecFor<New> for Second {
        fn encode(new: &New, out: &mut Writer) -> Result<()> {
            out.put(&(new.0, &new.1))
        }
        fn decode(input: &mut Reader) -> Result<New> {
            Ok(New(
                input.get()?,
                if input.version() < 2 { format!("version {}", input.version()) } else { input.get()? },
            ))
        }
    }
    assert_eq!(read::<(New, u8)>(&(Old(4), 5u8)).unwrap(), r#"(New(4, "version 1"), 5)"#);
    assert_mentions(read::<Old>(&New(4, String::new())).unwrap_err(), ["`VisitCodec` is older"]);
}

#[test]
fn a_deep_old_message_is_refused_without_overflowing_the_stack() {
    versions! {
        old { pub struct Node { pub kids: Vec<Node>, pub tag: u8 } }
        new { pub struct Node { tag: u8, kids: Vec<Node> } }
    }
    let (message, lock) = stored(&old::Node { kids: vec![], tag: 0 });
    let registry = Registry::builder().register::<new::Node>().history(&lock).build().unwrap();
    let deep = |levels| [&message[..10], &vec![1; levels], &vec![0; levels + 2]].concat();
    assert!(registry.decode::<new::Node>(&deep(120)).is_ok());
    assert_eq!(registry.decode::<new::Node>(&deep(100_000)).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_type_argument_that_no_field_holds_keeps_types_apart() {
    #[derive(Codec, Debug)]
    struct Amount<T, const SCALE: u8, Unit>(T, std::marker::PhantomData<Unit>);
    #[derive(Debug)]
    enum Metres {}
    #[derive(Debug)]
    enum Feet {}
    let metres = Amount::<u32, 2, Metres>(7, std::marker::PhantomData);
    assert_mentions(read::<Amount<u64, 2, Metres>>(&metres).unwrap(), ["Amount(7,"]);
    assert_eq!(read::<Amount<u32, 2, Feet>>(&metres).unwrap_err().kind(), ErrorKind::TypeMismatch);
    assert_eq!(read::<Amount<u32, 3, Metres>>(&metres).unwrap_err().kind(), ErrorKind::TypeMismatch);
}

#[test]
fn a_field_that_a_codec_no_longer_carries_is_counted() {
    macro_rules! note {
        ($name:ident, $codec:ident, $($lists:meta),*) => {
            #[derive(Codec)]
            #[codec(name = "Note", with = $codec)]
            struct $name { text: u8 }
            struct $codec;
            #[tuplewire::codec($($lists),*, name = "NoteCodec")]
            impl CodecFor<$name> for $codec {
                fn encode(note: &$name, out: &mut Writer) -> Result<()> {
                    out.put(&note.text)
                }
                fn decode(input: &mut Reader) -> Result<$name> {
                    Ok($name { text: input.get()? })
                }
            }
        };
    }
    note!(Old, OldCodec, carries(text));
    note!(New, NewCodec, carries(), omits(text), version = 2);
    let (message, lock) = stored(&Old { text: 1 });
    let registry = Registry::builder().register::<New>().history(&lock).build().unwrap();
    registry.decode::<New>(&message).unwrap();
    assert_eq!(registry.dropped_fields(), BTreeMap::from([("Note.text".to_owned(), 1)]));
}
