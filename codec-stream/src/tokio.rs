//! A stream as a codec of `tokio_util`.

use std::marker::PhantomData;
use std::{fmt, io};

use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec;
use tuplewire_core::{Codec, DecodeOwned, Registry};

use crate::decoder::{Decoder, Next};
use crate::encoder::Encoder;
use crate::{Compression, block};

/// Reads and writes a stream of `T` with `tokio_util`'s `Framed`. With [`Value`](tuplewire_core::Value) as `T`, the stream
/// holds any mix of types.
///
/// Its bytes are those of [`StreamWriter`](crate::StreamWriter), with a block for each item. Use one codec for each
/// connection, since it describes a schema only once. An error holds a [`tuplewire::Error`](tuplewire_core::Error).
///
/// ```
/// # use tuplewire_core as tuplewire;
/// # use tuplewire_stream::StreamCodec;
/// use tokio_util::bytes::BytesMut;
/// use tokio_util::codec::{Decoder, Encoder};
///
/// let registry = tuplewire::Registry::builder().build()?;
/// let mut wire = BytesMut::new();
/// StreamCodec::new(&registry).encode(7u32, &mut wire)?;
/// assert_eq!(StreamCodec::<u32>::new(&registry).decode(&mut wire)?, Some(7));
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct StreamCodec<T> {
    encoder: Encoder,
    decoder: Decoder,
    item: PhantomData<fn(T) -> T>,
}

impl<T> StreamCodec<T> {
    /// Starts a stream in each direction.
    pub fn new(registry: &Registry) -> Self {
        Self { encoder: Encoder::new(registry), decoder: Decoder::new(registry), item: PhantomData }
    }

    /// Compresses the blocks that it writes.
    #[must_use]
    pub fn compression(mut self, compression: Compression) -> Self {
        self.encoder.blocks.compression = compression;
        self
    }

    /// As [`StreamReader::skip_damaged`](crate::StreamReader::skip_damaged).
    pub fn skip_damaged(&mut self) -> bool {
        self.decoder.skip_damaged()
    }
}

impl<T: Codec> codec::Encoder<T> for StreamCodec<T> {
    type Error = io::Error;

    fn encode(&mut self, item: T, output: &mut BytesMut) -> io::Result<()> {
        self.encoder.push(&item)?;
        // `Framed` does not tell a codec when it flushes, so nothing may stay behind.
        self.encoder.end_block(false);
        output.extend_from_slice(&self.encoder.blocks.output);
        block::clear(&mut self.encoder.blocks.output);
        Ok(())
    }
}

impl<T: DecodeOwned> codec::Decoder for StreamCodec<T> {
    type Item = T;
    type Error = io::Error;

    fn decode(&mut self, input: &mut BytesMut) -> io::Result<Option<T>> {
        self.next(input, false)
    }

    fn decode_eof(&mut self, input: &mut BytesMut) -> io::Result<Option<T>> {
        self.next(input, true)
    }
}

impl<T: DecodeOwned> StreamCodec<T> {
    fn next(&mut self, input: &mut BytesMut, has_ended: bool) -> io::Result<Option<T>> {
        let mut unused = &input[..];
        let next = self.decoder.next(&mut unused, has_ended);
        input.advance(input.len() - unused.len());
        match next? {
            Next::Record(place) => Ok(Some(self.decoder.decode(place)?)),
            Next::Wanting(_) | Next::End => Ok(None),
        }
    }
}

impl<T> fmt::Debug for StreamCodec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamCodec").field("offset", &self.decoder.offset()).finish_non_exhaustive()
    }
}
