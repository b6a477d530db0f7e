//! Stored streams, and the example in the specification. Never change the stored files.

use tuplewire::stream::{Compression, StreamReader, StreamWriter};
use tuplewire::{Codec, ErrorKind, Registry, Value};

#[derive(Codec, Debug, PartialEq)]
struct Order {
    id: u64,
    item: String,
}

#[derive(Codec, Debug)]
struct Envelope {
    content: Value,
}

mod later {
    #[derive(tuplewire::Codec, Debug, PartialEq)]
    pub struct Order {
        #[codec(alias = "item")]
        pub article: String,
        pub id: u128,
        pub note: Option<String>,
    }
}

const PLAIN: &[u8] = include_bytes!("plain.tw");
const LZ4: &[u8] = include_bytes!("lz4.tw");
const ZSTD: &[u8] = include_bytes!("zstd.tw");

/// `plain.tw` without its last five bytes, and then `lz4.tw`.
const TORN: &[u8] = include_bytes!("torn.tw");

/// It has to be escaped.
const MARKER: &[u8] = b"\xb1TWS";

fn order(id: u64) -> Order {
    Order { id, item: "tea ".repeat(id as usize) }
}

fn written(compression: Compression) -> Vec<u8> {
    let registry = Registry::builder().register::<Order>().register::<Envelope>().build().unwrap();
    let mut out = StreamWriter::new(Vec::new(), &registry).compression(compression);
    out.write(&Envelope { content: Value::new(order(1)) }).unwrap();
    for id in [0, 2, 40] {
        out.write(&order(id)).unwrap();
    }
    out.write(MARKER).unwrap();
    out.flush().unwrap();
    out.write(&("last", 7u8)).unwrap();
    out.finish().unwrap()
}

/// A reader with another version of `Order`, which only the stream's own schemas can tell it how to read.
fn reader(stream: &[u8]) -> StreamReader<&[u8]> {
    StreamReader::new(stream, &Registry::builder().register::<later::Order>().register::<Envelope>().build().unwrap())
}

#[track_caller]
fn assert_first_block(input: &mut StreamReader<&[u8]>) {
    let as_later = |id| later::Order { article: order(id).item, id: id.into(), note: None };
    assert_eq!(input.read::<Envelope>().unwrap().unwrap().content.downcast_ref(), Some(&as_later(1)));
    for id in [0, 2, 40] {
        assert_eq!(input.read().unwrap(), Some(as_later(id)));
    }
    assert_eq!(input.read().unwrap(), Some(MARKER));
}

#[track_caller]
fn assert_whole(input: &mut StreamReader<&[u8]>) {
    assert_first_block(input);
    assert_eq!(input.read().unwrap(), Some(("last", 7u8)));
    assert!(input.read_record().unwrap().is_none());
}

#[test]
fn stored_streams_of_each_compression_read() {
    for stream in [PLAIN, LZ4, ZSTD] {
        assert_whole(&mut reader(stream));
    }
}

#[test]
fn a_stored_stream_with_a_tear_reads_on() {
    let mut input = reader(TORN);
    assert_first_block(&mut input);
    assert_eq!(input.read_record().unwrap_err().kind(), ErrorKind::Truncated);
    assert_whole(&mut input);
}

#[test]
fn a_stream_without_compression_is_written_as_it_was_stored() {
    assert_eq!(written(Compression::None), PLAIN);
}

#[test]
fn the_example_of_a_stream_in_the_specification_is_what_is_written() {
    let mut out = StreamWriter::new(Vec::new(), &Registry::builder().build().unwrap());
    out.write(&7u8).and_then(|()| out.write(&8u8)).unwrap();
    let stream = out.finish().unwrap();
    let page = include_str!("../../../docs/wire-format.md");
    let example = page.split_once("### An example of a stream").unwrap().1.split("```").nth(1).unwrap();
    let lines = example.lines().skip(1).map(|line| line.split("  ").next().unwrap());
    let bytes = lines.flat_map(|line| match line.strip_prefix('"') {
        Some(text) => text.trim_end_matches('"').replace("\\n", "\n").into_bytes(),
        None => hex::decode(line.replace(' ', "")).unwrap(),
    });
    assert_eq!(hex::encode(Vec::from_iter(bytes)), hex::encode(stream));
}
