//! A million small records in a file, beside their bare bodies and beside Avro's container.

use std::fs::File;
use std::hint::black_box;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use harness::{Race, letters, timed};
use serde::{Deserialize, Serialize};
use tuplewire::stream::{Compression, StreamReader, StreamWriter};
use tuplewire::{Codec, Registry};

const RECORDS: usize = 1_000_000;

/// The bytes that the file of bare bodies is written in at a time, which is the size of a stream's block.
const BUFFER: usize = 64 << 10;

#[derive(Codec, Serialize, Deserialize)]
struct Click {
    time: i64,
    user: i32,
    page: String,
    is_new: bool,
}

#[derive(Codec)]
#[codec(name = "Click")]
struct BorrowedClick<'a> {
    time: i64,
    user: i32,
    page: &'a str,
    is_new: bool,
}

const AVRO_SCHEMA: &str = r#"{"type": "record", "name": "Click", "fields": [
    {"name": "time", "type": "long"}, {"name": "user", "type": "int"},
    {"name": "page", "type": "string"}, {"name": "is_new", "type": "boolean"}]}"#;

fn clicks() -> &'static [Click] {
    let random = &mut fastrand::Rng::with_seed(1);
    let pages: Vec<_> = (0..500).map(|_| letters(random, 3..=12)).collect();
    let click = |number| Click {
        time: 1_800_000_000_000 + 3 * number as i64,
        user: random.i32(0..100_000),
        page: pages[random.usize(..pages.len())].clone(),
        is_new: random.bool(),
    };
    Vec::from_iter((0..RECORDS).map(click)).leak()
}

/// Nothing says where a body ends, so the reader is told the lengths for free.
fn write_bodies(clicks: &[Click], mut sink: impl Write) {
    let mut buffer = Vec::with_capacity(2 * BUFFER);
    for click in clicks {
        tuplewire::encode_into(click, &mut buffer).unwrap();
        if buffer.len() >= BUFFER {
            sink.write_all(black_box(&buffer)).unwrap();
            buffer.clear();
        }
    }
    sink.write_all(black_box(&buffer)).unwrap();
}

fn read_bodies(lengths: &[u8], mut source: impl Read) {
    let mut buffer = vec![0; 2 * BUFFER];
    for lengths in lengths.chunks(BUFFER / 32) {
        let total = lengths.iter().map(|length| usize::from(*length)).sum();
        source.read_exact(&mut buffer[..total]).unwrap();
        let mut rest = &buffer[..];
        for length in lengths {
            let body = rest.split_off(..usize::from(*length)).unwrap();
            black_box(&tuplewire::from_slice::<Click>(body).unwrap());
        }
    }
}

fn write_stream(clicks: &[Click], sink: impl Write, registry: &Registry, compression: Compression) {
    let mut out = StreamWriter::new(sink, registry).compression(compression);
    for click in clicks {
        out.write(click).unwrap();
    }
    out.finish().unwrap();
}

fn read_stream(source: impl Read, registry: &Registry) {
    let (mut input, mut count) = (StreamReader::new(source, registry), 0);
    while let Some(click) = input.read::<Click>().unwrap() {
        black_box(&click);
        count += 1;
    }
    assert_eq!(count, RECORDS);
}

fn read_stream_borrowing(source: impl Read, registry: &Registry) {
    let (mut input, mut count) = (StreamReader::new(source, registry), 0);
    while let Some(click) = input.read::<BorrowedClick>().unwrap() {
        black_box(&click);
        count += 1;
    }
    assert_eq!(count, RECORDS);
}

fn write_avro(clicks: &[Click], sink: impl Write) {
    let schema = apache_avro::Schema::parse_str(AVRO_SCHEMA).unwrap();
    let sink = BufWriter::with_capacity(BUFFER, sink);
    let mut out = apache_avro::Writer::builder().schema(&schema).writer(sink).block_size(BUFFER).build().unwrap();
    for click in clicks {
        out.append_ser(click).unwrap();
    }
    out.into_inner().unwrap().flush().unwrap();
}

fn read_avro(source: impl Read) {
    let input = apache_avro::Reader::new(BufReader::with_capacity(BUFFER, source)).unwrap();
    let count = input.into_deser_iter::<Click>().inspect(|click| _ = black_box(click.as_ref().unwrap())).count();
    assert_eq!(count, RECORDS);
}

/// Times a format with a file, which stays in the page cache. Returns the size of the file.
fn enter(
    race: &mut Race,
    (name, directory): (&'static str, &Path),
    write: impl Fn(&mut dyn Write) + 'static,
    read: impl Fn(&mut dyn Read) + 'static,
) -> usize {
    let mut bytes = Vec::new();
    write(&mut bytes);
    let (stored, fresh) = (directory.join(name), directory.join("fresh"));
    std::fs::write(&stored, &bytes).unwrap();
    race.add(("write", name), RECORDS, move || {
        let mut file = File::create_new(&fresh).unwrap();
        let time = timed(|| write(&mut file));
        std::fs::remove_file(&fresh).unwrap();
        time
    });
    race.add(("read", name), RECORDS, move || timed(|| read(&mut File::open(&stored).unwrap())));
    bytes.len()
}

fn main() {
    let (clicks, directory, mut race) = (clicks(), tempfile::tempdir().unwrap(), Race::default());
    let registry = &*Box::leak(Box::new(Registry::builder().register::<Click>().build().unwrap()));
    let lengths = &*Vec::from_iter(clicks.iter().map(|click| tuplewire::to_vec(click).unwrap().len() as u8)).leak();
    let place = |name| (name, directory.path());

    let bare =
        enter(&mut race, place("bodies"), |sink| write_bodies(clicks, sink), |source| read_bodies(lengths, source));
    let mut sizes = vec![("bodies", bare)];
    for (name, compression) in [("stream", Compression::None), ("lz4", Compression::Lz4), ("zstd", Compression::Zstd)] {
        let write = move |sink: &mut dyn Write| write_stream(clicks, sink, registry, compression);
        sizes.push((name, enter(&mut race, place(name), write, |source| read_stream(source, registry))));
    }
    sizes.push(("avro", enter(&mut race, place("avro"), |sink| write_avro(clicks, sink), |source| read_avro(source))));

    let stored = directory.path().join("stream");
    race.add(("borrow", "stream"), RECORDS, move || {
        timed(|| read_stream_borrowing(File::open(&stored).unwrap(), registry))
    });

    let times = race.run_with(5);
    println!("| A record | Bytes | Write, ns | Read, ns |\n|---|--:|--:|--:|");
    for (name, size) in sizes {
        let [write, read] = ["write", "read"].map(|operation| times.of((operation, name)));
        println!("| {name} | {:.2} | {write:.0} | {read:.0} |", size as f64 / RECORDS as f64);
    }
    println!("| stream, borrowed | | | {:.0} |", times.of(("borrow", "stream")));
    for peer in ["bodies", "avro"] {
        let [write, read] = ["write", "read"].map(|operation| times.ratio((operation, peer), (operation, "stream")));
        println!("| The stream's speed over that of {peer} | | {write:.2} | {read:.2} |");
    }
    println!("| The same, borrowed | | | {:.2} |", times.ratio(("read", "avro"), ("borrow", "stream")));
}
