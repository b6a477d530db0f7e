use std::os::unix::fs::PermissionsExt;

use tuplewire::stream::{StreamReader, StreamWriter};
use tuplewire::{ErrorKind, Value};

use crate::{Directory, NewPerson, Parcel, Person, lines, new_registry, people, person, registry};

fn messages(stream: &[u8]) -> Vec<Vec<u8>> {
    let mut reader = StreamReader::new(stream, &registry());
    std::iter::from_fn(|| reader.read_record().unwrap().map(|record| record.to_message())).collect()
}

/// Two versions of a type, alone, in a list and in a `Value`.
fn mixed() -> Vec<u8> {
    let mut old = StreamWriter::new(Vec::new(), &registry());
    old.write(&person(1)).and_then(|()| old.write(&vec![person(2)])).unwrap();
    old.write(&("word", u64::MAX, f64::NAN)).unwrap();
    let mut new = StreamWriter::new(old.finish().unwrap(), &new_registry());
    let person = |age| NewPerson { name: "mo".into(), age, id: Some(uuid::Uuid::max()) };
    new.write(&Parcel { content: Value::new(person(3)) }).and_then(|()| new.write(&vec![person(4)])).unwrap();
    new.finish().unwrap()
}

#[test]
fn what_cat_prints_gives_the_same_records_by_the_stream_or_by_a_lock() {
    let directory = Directory::with_lock();
    directory.lock("codec.lock", &new_registry());
    directory.write("mixed.tw", &mixed());
    let printed = directory.run("cat mixed.tw", "").text();
    for arguments in
        ["encode", "encode --schemas-from mixed.tw", "encode --compression lz4", "encode --compression ZSTD"]
    {
        let stream = directory.run(arguments, &printed).bytes();
        assert_eq!(messages(&stream), messages(&mixed()), "{arguments}");
        assert_eq!(Directory::new().run("cat", stream).text(), printed, "{arguments}");
    }
}

#[test]
fn a_program_with_another_version_reads_what_was_encoded() {
    let stream = Directory::with_lock().run("encode --type Person", lines([7])).bytes();
    let read = StreamReader::new(&stream[..], &new_registry()).read().unwrap();
    assert_eq!(read, Some(NewPerson { name: "xi".into(), age: 7, id: None }));
}

#[test]
fn the_first_file_with_a_type_decides_its_version_and_in_a_stream_the_last_record() {
    let directory = Directory::with_lock();
    directory.lock("new.lock", &new_registry());
    let mut new = StreamWriter::new(people([1]), &new_registry());
    new.write(&NewPerson { name: "mo".into(), age: 2, id: None }).unwrap();
    directory.write("both.tw", &new.finish().unwrap());
    directory.write("old.tw", &people([1]));
    for (schemas, is_new) in [
        ("--lock codec.lock --lock new.lock", false),
        ("--lock new.lock --lock codec.lock", true),
        ("--schemas-from both.tw", true),
        ("--schemas-from old.tw --schemas-from both.tw", false),
        ("--schemas-from both.tw --lock codec.lock", false),
    ] {
        let stream = directory.run(&format!("encode --type Person {schemas}"), lines([1])).bytes();
        assert_eq!(directory.run("cat", stream).text().contains("\"id\":null"), is_new, "{schemas}");
    }
}

#[test]
fn messages_come_as_bytes_or_as_hex() {
    let (directory, message) = (Directory::with_lock(), |age| registry().encode(&person(age)).unwrap());
    assert_eq!(directory.run("encode --type Person --format message", lines([7])).bytes(), message(7));
    let printed = directory.run("encode --type Person --format hex", lines([1, 2])).text();
    assert_eq!(printed, format!("{}\n{}\n", hex::encode(message(1)), hex::encode(message(2))));
    for input in [lines([]), lines([1, 2])] {
        assert_eq!(directory.run("encode --type Person --format message", input).fails(1, &["one value"]), b"");
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let (directory, clean) = (Directory::with_lock(), String::from_utf8(lines([1, 2])).unwrap());
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(to_bytes).collect();
    let ends = ["\r\n", "\r", " \n\n\t\n ", "\n\u{feff}"].map(|end| clean.replace('\n', end));
    let texts = ends.into_iter().chain([format!("\u{feff}{clean}"), clean.trim().to_owned()]).map(String::into_bytes);
    for text in texts.chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(messages(&directory.run("encode --type Person", text).bytes()), messages(&people([1, 2])));
    }
}

#[test]
fn an_error_has_the_line_the_field_and_the_fix() {
    let directory = Directory::with_lock();
    let envelope = directory.run("cat", people([1])).bytes();
    let cases: [(_, &[u8], &[_]); 12] = [
        ("--type Person", b"\r\n\r\n{\"name\":\"\",\"age\":-1}", &["line 3", "Person.age", "from 0 to 4294967295"]),
        ("--type Person", b"{\n\"name\":\"\",\"age\":1}", &["line 1", "on one line"]),
        ("--type Person", b"{\"name\":\"\xe9\",\"age\":1}", &["line 1", "not UTF-8"]),
        ("--type Person", b"{\0\"\0", &["line 1", "zero byte"]),
        ("--type String", b"\xff\xfe\"\0\x3d\xd8\"\0", &["line 1", "UTF-16"]),
        ("--type Person --max-size 2", &lines([1]), &["--max-size"]),
        ("-", br#"{"type":"person","fingerprint":"0000000000","value":1}"#, &["the nearest", "Person"]),
        ("-", br#"{"type":"Vec<Persn>","value":1}"#, &["the nearest", "Person"]),
        ("--type Person", &envelope, &["leave out `--type`"]),
        ("-", &lines([1]), &["name their type with `--type`"]),
        ("-", br#"{"type":"Persn","value":1}"#, &["the nearest", "Person"]),
        ("-", br#"{"type":"Person","fingerprint":"0000000000","value":1}"#, &["--schemas-from"]),
    ];
    for (arguments, input, mentions) in cases {
        directory.run(&format!("encode {arguments}"), input).fails(1, mentions);
    }
    directory.run("encode --type person", "").fails(2, &["`--type`", "Person"]);
    directory.run("encode --schemas-from codec.lock", "").fails(2, &["not a tuplewire stream"]);
    directory.run("encode --format hex --compression lz4", "").fails(2, &["--format stream"]);
    Directory::new().run("encode --type Person", "").fails(2, &["--lock"]);
    Directory::new().run("encode --type u8", "7").bytes();
}

#[test]
fn a_failed_run_leaves_a_file_as_it_was_and_a_pipe_torn() {
    let (directory, input) = (Directory::with_lock(), [lines([2]), b"oops".into()].concat());
    directory.write("people.tw", &people([1]));
    for flags in ["-o people.tw", "-o people.tw --append", "-o new.tw"] {
        directory.run(&format!("encode --type Person {flags}"), &input).fails(1, &["line 2"]);
        assert_eq!((directory.read("people.tw"), directory.0.path().read_dir().unwrap().count()), (people([1]), 2));
    }
    let piped = directory.run("encode --type Persn", "").fails(2, &[]);
    directory.run("cat", piped).fails(1, &["torn"]);
    for (input, before) in [(&input[..], Some(person(2))), (b"oops", None)] {
        let piped = directory.run("encode --type Person", input).fails(1, &[]);
        let mut reader = StreamReader::new(&piped[..], &registry());
        before.into_iter().for_each(|person| assert_eq!(reader.read().unwrap(), Some(person)));
        assert_eq!(reader.read::<Person>().unwrap_err().kind(), ErrorKind::Truncated);
    }
}

#[test]
fn a_file_is_replaced_through_its_link_and_keeps_its_permissions() {
    let directory = Directory::with_lock();
    let [file, link] = ["people.tw", "link.tw"].map(|name| directory.0.path().join(name));
    directory.write("people.tw", &people([1]));
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&file, link).unwrap();
    directory.run("encode --type Person --schemas-from link.tw -o link.tw", lines([2])).bytes();
    assert_eq!(directory.run("cat --values people.tw", "").bytes(), lines([2]));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn appending_removes_a_tear_and_refuses_another_kind_of_file() {
    let (directory, whole) = (Directory::with_lock(), people([1, 2]));
    directory.write("people.tw", &whole[..whole.len() - 3]);
    directory.run("encode --type Person -o people.tw --append", lines([3])).fails(0, &["torn"]);
    assert_eq!(directory.run("cat --values people.tw", "").bytes(), lines([1, 3]));
    directory.run("encode --type Person -o codec.lock --append", lines([3])).fails(2, &["not a tuplewire stream"]);
}

#[test]
fn appending_warns_of_damage_at_the_end() {
    let directory = Directory::with_lock();
    directory.write("people.tw", &[people([1]), b"junk".into()].concat());
    directory.run("encode --type Person -o people.tw --append", lines([3])).fails(0, &["damaged"]);
}

#[test]
fn appending_adds_nothing_if_there_is_no_room_for_all() {
    let (directory, before) = (Directory::with_lock(), people(0..100));
    directory.write("people.tw", &before);
    directory.write("more.jsonl", &lines(0..400));
    // The new records fit the limit alone, and not together with the old. Its unit is 1 KiB.
    let (limit, command) = (before.len() / 1024 + 1, env!("CARGO_BIN_EXE_tuplewire"));
    let script =
        format!("trap '' XFSZ; ulimit -f {limit}; \"$0\" encode --type Person more.jsonl --append -o people.tw");
    let mut bash = std::process::Command::new("bash");
    let output = bash.args(["-c", &script, command]).current_dir(&directory.0).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot write people.tw"));
    assert!(directory.read("people.tw") == before);
}

#[test]
fn neither_an_input_nor_a_file_in_use_is_replaced() {
    let directory = Directory::with_lock();
    directory.write("people.jsonl", &lines([1]));
    directory.run("encode --type Person people.jsonl -o ./people.jsonl", "").fails(2, &["an input"]);
    assert_eq!(directory.read("people.jsonl"), lines([1]));
    let _writer = tuplewire::stream::StreamWriter::append(directory.0.path().join("people.tw"), &registry()).unwrap();
    directory.run("encode --type Person people.jsonl -o people.tw", "").fails(2, &["another writer"]);
}

#[test]
fn a_link_to_no_file_and_a_path_to_standard_output_are_written_through() {
    let directory = Directory::with_lock();
    directory.write("people.jsonl", &lines([2]));
    std::os::unix::fs::symlink("people.tw", directory.0.path().join("link.tw")).unwrap();
    directory.run("encode --type Person -o link.tw", lines([1])).bytes();
    let file = std::fs::File::options().append(true).open(directory.0.path().join("people.tw")).unwrap();
    assert!(
        directory.command("encode --type Person people.jsonl -o /dev/stdout").stdout(file).status().unwrap().success()
    );
    assert_eq!(directory.run("cat --values people.tw", "").bytes(), lines([1, 2]));
}

#[test]
fn a_transparent_type_is_written_as_what_it_holds() {
    #[derive(tuplewire::Codec)]
    #[codec(transparent)]
    struct Id(u64);
    let directory = Directory::new();
    directory.lock("codec.lock", &tuplewire::Registry::builder().register::<Id>().build().unwrap());
    directory.run("encode --type Id", "7").fails(2, &["transparent", "`u64`"]);
}

#[test]
fn the_current_version_of_a_type_in_value_fields_is_the_one_that_came_last() {
    let parcel = |stream: Vec<u8>, is_new: bool| {
        let newer = NewPerson { name: "mo".into(), age: 2, id: None };
        let (registry, content) =
            if is_new { (new_registry(), Value::new(newer)) } else { (registry(), Value::new(person(1))) };
        let mut out = StreamWriter::new(stream, &registry);
        out.write(&Parcel { content }).and_then(|()| out.finish()).unwrap()
    };
    for is_new_last in [false, true] {
        let directory = Directory::new();
        std::fs::write(directory.0.path().join("parcels.tw"), parcel(parcel(Vec::new(), !is_new_last), is_new_last))
            .unwrap();
        let outcome =
            directory.run("encode --schemas-from parcels.tw --type Person", br#"{"name":"a","age":1,"id":null}"#);
        assert_eq!(outcome.status == 0, is_new_last, "{}", outcome.errors);
    }
}

#[test]
fn the_default_lock_file_is_not_replaced() {
    let directory = Directory::with_lock();
    let lock = || std::fs::read(directory.0.path().join("codec.lock")).unwrap();
    let before = lock();
    assert_eq!(directory.run("encode --type Person -o codec.lock", br#"{"name":"a","age":1}"#).status, 2);
    assert_eq!(lock(), before);
}
