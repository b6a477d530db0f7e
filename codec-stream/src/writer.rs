//! Writes a stream to an `io::Write`.

use std::io::{self, Write};
use std::{fmt, thread};

use tuplewire_core::internal::{Header, MAX_SCHEMA_TEXT, io_failure};
use tuplewire_core::{Codec, Error, ErrorKind, Registry, Result, warn};

use crate::encoder::Encoder;
use crate::{Compression, block};

/// Writes values of any registered types, and the schema of each before its first record.
///
/// It collects records into blocks of 64 KiB, and so needs no `BufWriter`. Call [`finish`](Self::finish) at the end.
/// Dropping the writer writes what is left too, and can only warn if that fails.
///
/// ```
/// # use tuplewire_core::Registry;
/// # use tuplewire_stream::StreamWriter;
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("words.tw");
/// let registry = Registry::builder().build()?;
/// let mut writer = StreamWriter::new(std::fs::File::create(path)?, &registry);
/// writer.write(&("word", 1u32))?;
/// writer.write("records may differ in type")?;
/// writer.finish()?;
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct StreamWriter<W: Write> {
    /// Only `finish` takes it.
    sink: Option<W>,
    encoder: Encoder,
    /// How much of the encoder's output the sink has.
    sent: usize,
    pub(crate) removed_tear: Option<u64>,
}

impl<W: Write> StreamWriter<W> {
    /// Starts a stream. If `sink` already holds one, this one goes on from it, and the two read as one.
    pub fn new(sink: W, registry: &Registry) -> Self {
        Self { sink: Some(sink), encoder: Encoder::new(registry), sent: 0, removed_tear: None }
    }

    /// Compresses the blocks from here on.
    #[must_use]
    pub fn compression(mut self, compression: Compression) -> Self {
        self.encoder.blocks.compression = compression;
        self
    }

    /// Adds a record. A [`Value`](tuplewire_core::Value) is written as the type that it holds.
    ///
    /// # Errors
    /// As [`Registry::encode`], or if the sink fails. The stream then lacks this record and keeps all earlier ones, so
    /// the call may be tried again.
    #[inline]
    pub fn write<T: Codec + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.make_room()?;
        self.encoder.push(value)
    }

    /// Ends the block, and flushes the sink. A reader then gets every record so far, and the stream may end here.
    ///
    /// # Errors
    /// If the sink fails. The call may be tried again.
    pub fn flush(&mut self) -> Result<()> {
        self.end_block(false)?;
        self.sink.as_mut().map_or(Ok(()), W::flush).map_err(failure)
    }

    /// Flushes, and gives the sink back. To make a file survive a power cut, call its `sync_all`.
    ///
    /// # Errors
    /// If the sink fails.
    pub fn finish(mut self) -> Result<W> {
        let (flushed, sink) = (self.flush(), self.sink.take());
        flushed.map(|()| sink.expect("only this method takes the sink"))
    }

    /// The sink, which has only the blocks that have been ended.
    pub fn get_ref(&self) -> &W {
        self.sink.as_ref().expect("only `finish` takes the sink")
    }

    /// Gives the text of a schema that [`write_body`](Self::write_body) is going to need. Only the first counts.
    #[doc(hidden)]
    pub fn describe(&mut self, header: Header, text: &str) -> Result<()> {
        if text.len() > MAX_SCHEMA_TEXT {
            return Err(Error::new(ErrorKind::Limit, "the text of the schema is too large for a stream"));
        }
        self.encoder.blocks.describe(header, text);
        Ok(())
    }

    /// Adds a record that has no Rust type.
    #[doc(hidden)]
    pub fn write_body(&mut self, header: Header, body: &[u8]) -> Result<()> {
        if body.len() > self.encoder.registry().limits().size() {
            return Err(Error::new(ErrorKind::Limit, "the body is over the size limit"));
        }
        self.make_room()?;
        self.encoder.push_body(header, body)
    }

    /// Writes what is left, and marks the stream as torn, for a program that fails halfway.
    #[doc(hidden)]
    pub fn abandon(mut self) -> Result<()> {
        let sent = self.end_block(true);
        sent.and(self.sink.take().map_or(Ok(()), |mut sink| sink.flush().map_err(failure)))
    }

    /// Gives the sink back without writing, for a writer that has only opened it.
    #[doc(hidden)]
    pub fn into_sink(mut self) -> W {
        self.sink.take().expect("only the methods that end the writer take the sink")
    }

    #[inline(always)]
    fn make_room(&mut self) -> Result<()> {
        if self.encoder.is_full() { self.end_block(true) } else { Ok(()) }
    }

    #[cold]
    fn end_block(&mut self, more_follows: bool) -> Result<()> {
        // What a failure has left goes first, so that a sink which stays broken cannot fill the memory.
        self.send().map_err(failure)?;
        self.encoder.end_block(more_follows);
        self.send().map_err(failure)
    }

    /// Unlike `write_all`, it knows how far it has come when the sink fails.
    fn send(&mut self) -> io::Result<()> {
        let (Some(sink), output @ &mut [_, ..]) = (&mut self.sink, &mut self.encoder.blocks.output[..]) else {
            return Ok(());
        };
        while self.sent < output.len() {
            match sink.write(&output[self.sent..]) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(count) => self.sent += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        block::clear(&mut self.encoder.blocks.output);
        self.sent = 0;
        Ok(())
    }
}

fn failure(error: io::Error) -> Error {
    io_failure("write the stream", &error)
}

impl<W: Write> Drop for StreamWriter<W> {
    fn drop(&mut self) {
        if self.sink.is_none() {
            return;
        }
        // A program that panics has not written all that it meant to, and a reader should know.
        let outcome = if thread::panicking() { self.end_block(true) } else { self.flush() };
        if let Err(error) = outcome {
            warn(format_args!("a `StreamWriter` was dropped, and has lost its last records: {error}"));
        }
    }
}

impl<W: Write> fmt::Debug for StreamWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamWriter").field("compression", &self.encoder.blocks.compression).finish_non_exhaustive()
    }
}
