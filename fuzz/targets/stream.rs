//! Any bytes as a stream, with their checksums put right too, so that the content of blocks is reached.
#![no_main]

use std::io::Read;
use std::sync::LazyLock;

use tuplewire::stream::StreamReader;
use tuplewire::{Codec, Limits, Registry, Value};

/// Other versions of the types in the stored streams, which seed the corpus.
#[derive(Codec)]
struct Order {
    id: u32,
    #[codec(alias = "item")]
    article: String,
    note: Option<Value>,
}

#[derive(Codec)]
struct Envelope {
    content: Value,
}

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let limits = Limits::new().max_size(1 << 20).max_allocation(1 << 24);
    Registry::builder().register::<Order>().register::<Envelope>().limits(limits).build().unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for stream in [bytes, &with_right_checksums(bytes)] {
        assert_eq!(outcomes(stream), outcomes(InPieces(stream)));
    }
});

/// Each record's message, or the error in its place.
fn outcomes(source: impl Read) -> Vec<Result<Vec<u8>, String>> {
    let (mut input, mut outcomes) = (StreamReader::new(source, &REGISTRY), Vec::new());
    // A compressed block can hold millions of records.
    while outcomes.len() < 1000 {
        match input.read_record() {
            Ok(Some(record)) => {
                let _ = (record.decode::<Value>(), record.decode::<Order>(), record.type_name());
                outcomes.push(Ok(record.to_message()));
            }
            Ok(None) => break,
            Err(error) => {
                outcomes.push(Err(error.to_string()));
                input.skip_damaged();
            }
        }
    }
    outcomes
}

struct InPieces<'a>(&'a [u8]);

impl Read for InPieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = buffer.len().min(1 + self.0.len() % 3);
        self.0.read(&mut buffer[..count])
    }
}

/// Takes each marker for the start of a block that reaches to the next one.
fn with_right_checksums(bytes: &[u8]) -> Vec<u8> {
    let mut stream = bytes.to_vec();
    let starts: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(b"\xb1TWS")).collect();
    for (start, end) in starts.iter().zip(starts.iter().skip(1).chain([&bytes.len()])) {
        let Some((head, [payload @ .., last])) = stream[*start..*end].split_at_mut_checked(27) else { continue };
        let length = (payload.len() as u32).to_le_bytes();
        if head[5] == 0 && head[6] & 2 == 0 {
            head[11..15].copy_from_slice(&length);
        }
        head[15..19].copy_from_slice(&length);
        head[19..23].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
        let checksum = crc32fast::hash(&head[..23]);
        head[23..].copy_from_slice(&checksum.to_le_bytes());
        *last = b'\n';
    }
    stream
}
