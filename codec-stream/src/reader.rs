//! Reads a stream from an `io::Read`.

use std::fmt;
use std::io::Read;
use std::sync::Arc;

use tuplewire_core::internal::{Header, io_failure};
use tuplewire_core::{Decode, Registry, Result};

use crate::Record;
use crate::decoder::{Decoder, Next, Place};
use crate::input::Input;

/// Reads the records of a stream, in whatever versions they were written. It needs no `BufReader`. It needs a lock
/// file only to follow a rename whose alias is gone.
///
/// An error says what the next call does:
///
/// | [`ErrorKind`](tuplewire_core::ErrorKind) | Cause | The next call |
/// |---|---|---|
/// | `Truncated` | The stream is torn at the error's offset | Reads what was appended after the tear, or finds the end |
/// | `Incompatible`, for a block | It needs the feature `zstd` or a later release | Reads the next block |
/// | `Damaged`, or `Limit` for a block | A block cannot be read | Fails again, until [`skip_damaged`](Self::skip_damaged) |
/// | `Io`, `Unavailable` | The source or the schema store has failed | Tries the same record again |
/// | Any other | The record cannot be read as that type | Reads the next record |
///
/// ```
/// # use tuplewire_core::Registry;
/// # use tuplewire_stream::{StreamReader, StreamWriter};
/// let registry = Registry::builder().build()?;
/// let mut writer = StreamWriter::new(Vec::new(), &registry);
/// writer.write(&("word", 1u32))?;
/// let bytes = writer.finish()?;
///
/// let mut reader = StreamReader::new(&bytes[..], &registry);
/// assert_eq!(reader.read::<(&str, u32)>()?, Some(("word", 1)));
/// assert_eq!(reader.read::<(&str, u32)>()?, None);
/// # Ok::<(), tuplewire_core::Error>(())
/// ```
pub struct StreamReader<R> {
    input: Input<R>,
    decoder: Decoder,
}

impl<R: Read> StreamReader<R> {
    /// Starts to read. What the stream says of its schemas holds for this reader alone, and leaves `registry` as it is.
    pub fn new(source: R, registry: &Registry) -> Self {
        Self { input: Input::new(source), decoder: Decoder::new(registry) }
    }

    /// Reads the next record as a `T`, which may borrow from the reader. It is `None` at the end of the stream.
    ///
    /// As a [`Value`](tuplewire_core::Value), a record is whichever registered type it holds.
    ///
    /// # Errors
    /// Those in the table above.
    #[inline]
    pub fn read<'a, T: Decode<'a>>(&'a mut self) -> Result<Option<T>> {
        match self.decoder.next_of_recent::<T>() {
            Some(body) => self.decoder.decode_recent(body),
            None => self.read_any_version(),
        }
    }

    #[inline(never)]
    fn read_any_version<'a, T: Decode<'a>>(&'a mut self) -> Result<Option<T>> {
        match self.next()? {
            Some(place) => self.decoder.decode(place).map(Some),
            None => Ok(None),
        }
    }

    /// Reads the next record without decoding it, to choose a type for it or to pass over it.
    ///
    /// # Errors
    /// If the stream is torn or damaged, or the source fails.
    pub fn read_record(&mut self) -> Result<Option<Record<'_>>> {
        Ok(self.next()?.map(|place| self.decoder.record(place)))
    }

    /// Gives up the block that the last error was about, so that the next call reads on after it.
    ///
    /// It is false, and does nothing, if that error was not about a block that cannot be read.
    pub fn skip_damaged(&mut self) -> bool {
        self.decoder.skip_damaged()
    }

    /// The source. The reader may have taken more from it than it has handed out.
    pub fn get_ref(&self) -> &R {
        &self.input.source
    }

    /// The schemas that the stream has described so far, in order.
    #[doc(hidden)]
    pub fn texts(&self) -> Vec<(Header, Arc<str>)> {
        self.decoder.descriptions().texts_in_order()
    }

    #[inline(always)]
    fn next(&mut self) -> Result<Option<Place>> {
        match self.decoder.next_in_block() {
            Some(place) => Ok(Some(place)),
            None => self.next_from_source(),
        }
    }

    #[cold]
    fn next_from_source(&mut self) -> Result<Option<Place>> {
        let mut has_ended = false;
        loop {
            match self.input.taking(|input| self.decoder.next(input, has_ended))? {
                Next::Record(place) => return Ok(Some(place)),
                Next::End => return Ok(None),
                Next::Wanting(length) => {
                    let failure = |error| io_failure("read the stream", &error).at_offset(self.decoder.offset());
                    has_ended = self.input.fill(length).map_err(failure)?;
                }
            }
        }
    }
}

impl<R> fmt::Debug for StreamReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamReader").field("offset", &self.decoder.offset()).finish_non_exhaustive()
    }
}
