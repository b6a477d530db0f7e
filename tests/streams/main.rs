//! Streams and files.

mod appending;
mod damage;
mod framed;
mod records;
mod sinks;

use std::io::Read;

use tuplewire::stream::{Compression, StreamReader, StreamWriter};
use tuplewire::{Codec, DecodeOwned, ErrorKind, Registry};

const COMPRESSIONS: [Compression; 3] = [Compression::None, Compression::Lz4, Compression::Zstd];

#[derive(Codec, Clone, Debug, PartialEq)]
struct Order {
    id: u64,
    item: String,
}

mod later {
    #[derive(tuplewire::Codec, Clone, Debug, PartialEq)]
    pub struct Order {
        pub note: Option<String>,
        pub id: u64,
        #[codec(alias = "item")]
        pub article: String,
    }
}

fn order(id: u64) -> Order {
    Order { id, item: format!("item {}", id % 7) }
}

fn registry<T: DecodeOwned + Send + 'static>() -> Registry {
    Registry::builder().register::<T>().build().unwrap()
}

/// A stream of orders that is flushed after each `per_block` of them, and where its flushes end.
fn orders(ids: std::ops::Range<u64>, per_block: u64, compression: Compression) -> (Vec<u8>, Vec<usize>) {
    let mut out = StreamWriter::new(Vec::new(), &registry::<Order>()).compression(compression);
    let mut ends = Vec::new();
    for (count, id) in (1..).zip(ids) {
        out.write(&order(id)).unwrap();
        if count % per_block == 0 {
            out.flush().unwrap();
            ends.push(out.get_ref().len());
        }
    }
    (out.finish().unwrap(), ends)
}

/// The IDs of all the orders that can be read, each of which is asserted to be whole, and the errors on the way.
fn salvage(source: impl Read, registry: &Registry) -> (Vec<u64>, Vec<(ErrorKind, usize)>) {
    let (mut input, mut ids, mut errors) = (StreamReader::new(source, registry), Vec::new(), Vec::new());
    loop {
        match input.read::<Order>() {
            Ok(Some(read)) => {
                assert_eq!(read, order(read.id));
                ids.push(read.id);
            }
            Ok(None) => return (ids, errors),
            Err(error) => {
                errors.push((error.kind(), error.offset().unwrap_or_else(|| panic!("no offset: {error}"))));
                input.skip_damaged();
            }
        }
    }
}

/// Hands its bytes out one at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

/// The offset of each block.
fn block_starts(stream: &[u8]) -> Vec<usize> {
    (0..stream.len()).filter(|at| stream[*at..].starts_with(b"\xb1TWS")).collect()
}
