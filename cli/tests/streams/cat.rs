use std::io::{BufRead, BufReader, Write};

use tuplewire::Value;
use tuplewire::stream::{Compression, StreamWriter};

use crate::{Directory, NewPerson, Parcel, lines, new_registry, people};

#[test]
fn it_prints_every_version_in_every_file_without_a_lock() {
    let directory = Directory::new();
    let mut new = StreamWriter::new(Vec::new(), &new_registry()).compression(Compression::Zstd);
    let person = NewPerson { name: "mo\n".into(), age: 99, id: Some(uuid::Uuid::max()) };
    new.write(&Parcel { content: Value::new(person) }).unwrap();
    directory.write("new.tw", &new.finish().unwrap());

    let printed = directory.run("cat - new.tw", people([7])).text();
    let printed: Vec<serde_json::Value> = printed.lines().map(|line| line.parse().unwrap()).collect();
    let [old, parcel] = &printed[..] else { panic!("{printed:?}") };
    assert_eq!((&old["type"], &old["value"]), (&"Person".into(), &serde_json::json!({"name": "xi", "age": 7})));
    let new = &parcel["value"]["content"];
    assert_eq!(new["value"]["id"], "ffffffff-ffff-ffff-ffff-ffffffffffff");
    assert_ne!(new["fingerprint"], old["fingerprint"]);
}

#[test]
fn it_reports_a_tear_with_its_offset_and_reads_what_was_appended() {
    let (whole, offset) = (people([1, 2]), people([1]).len());
    let stream = [&whole[..whole.len() - 3], &people([3])].concat();
    let printed = Directory::new().run("cat --values", stream).fails(1, &["torn", &format!("byte {offset}")]);
    assert_eq!(printed, lines([1, 3]));
}

#[test]
fn it_stops_at_damage_unless_it_may_skip_that() {
    let (directory, mut stream) = (Directory::new(), people([1, 2, 3]));
    stream[people([1, 2]).len() - 2] ^= 1;
    let place = format!("byte {}", people([1]).len());
    assert_eq!(directory.run("cat --values", &stream).fails(1, &[&place, "--skip-damaged"]), lines([1]));
    assert_eq!(directory.run("cat --values --skip-damaged", &stream).fails(1, &[&place]), lines([1, 3]));
}

#[test]
fn it_says_what_is_wrong_with_a_file() {
    let directory = Directory::new();
    directory.run("cat missing.tw", "").fails(2, &["missing.tw"]);
    directory.run("cat .", "").fails(2, &["directory"]);
    directory.run("cat", lines(0..9)).fails(1, &["standard input", "not a tuplewire stream"]);
    directory.run("cat --max-size 2", people([1])).fails(1, &["limit", "--max-size"]);
    directory.run("cat", crate::registry().encode(&7u8).unwrap()).fails(1, &["tuplewire inspect"]);
    directory.write("codec.lock", b"tuplewire-lock 2\n");
    directory.run("inspect", people([1])).fails(1, &["tuplewire cat"]);
}

#[test]
fn it_prints_each_block_as_it_arrives_and_ends_when_nobody_reads() {
    let directory = Directory::new();
    let mut child = directory.command("cat --values").spawn().unwrap();
    let (mut input, mut line) = (child.stdin.take().unwrap(), Vec::new());
    input.write_all(&people([1])).unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_until(b'\n', &mut line).unwrap();
    assert_eq!(line, lines([1]));
    let more = people([2]);
    while input.write_all(&more).is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
