//! Sinks and sources that fail, and writers that are dropped.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use tuplewire::ErrorKind;
use tuplewire::stream::{Compression, StreamReader, StreamWriter};
use tuplewire_tests::{assert_mentions, eventually};

use crate::{Order, order, orders, registry, salvage};

/// Moves a few bytes at a time, and often fails in between.
struct Flaky<T>(T, fastrand::Rng);

impl<T> Flaky<T> {
    fn allowance(&mut self, wanted: usize) -> io::Result<usize> {
        match self.1.u8(..4) {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            1 => Err(io::ErrorKind::Interrupted.into()),
            _ => Ok(self.1.usize(1..=wanted.min(20_000))),
        }
    }
}

impl Write for Flaky<Vec<u8>> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.allowance(bytes.len()).and_then(|count| self.0.write(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Flaky<&[u8]> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.allowance(buffer.len()).and_then(|count| self.0.read(&mut buffer[..count]))
    }
}

#[test]
fn a_call_that_fails_can_be_tried_again_and_nothing_is_lost_or_repeated() {
    let (registry, mut failures) = (registry::<Order>(), 0);
    let mut out = StreamWriter::new(Flaky(Vec::new(), fastrand::Rng::with_seed(1)), &registry);
    for id in 0..40_000 {
        while let Err(error) = out.write(&order(id)) {
            assert_eq!(io::Error::from(error).kind(), io::ErrorKind::WouldBlock);
            failures += 1;
        }
    }
    eventually("a flush", || out.flush().ok());
    let stream = out.finish().unwrap().0;
    let (ids, errors) = salvage(Flaky(&stream[..], fastrand::Rng::with_seed(2)), &registry);
    assert_eq!(ids, Vec::from_iter(0..40_000));
    assert!(failures > 0 && !errors.is_empty() && errors.iter().all(|(kind, _)| *kind == ErrorKind::Io));
}

#[test]
fn a_full_sink_fails_finish() {
    let mut room = [0; 50];
    let mut out = StreamWriter::new(&mut room[..], &registry::<Order>());
    out.write(&order(1)).unwrap();
    assert_mentions(out.finish().unwrap_err(), ["cannot write the stream"]);
}

#[test]
fn a_dropped_writer_finishes_and_one_that_panics_leaves_a_tear() {
    let registry = registry::<Order>();
    let (mut dropped, mut panicked) = (Vec::new(), Vec::new());
    StreamWriter::new(&mut dropped, &registry).write(&order(1)).unwrap();
    assert_eq!(salvage(&dropped[..], &registry), (vec![1], vec![]));
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut out = StreamWriter::new(&mut panicked, &registry);
        out.write(&order(1)).unwrap();
        panic!("halfway");
    }));
    assert!(outcome.is_err());
    assert_eq!(salvage(&panicked[..], &registry), (vec![1], vec![(ErrorKind::Truncated, panicked.len())]));
}

#[test]
fn a_reader_waits_for_no_byte_beyond_a_block() {
    struct Silent;
    impl Read for Silent {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("a socket would block here")
        }
    }
    let (mut stream, _) = orders(0..1, 1, Compression::None);
    assert_eq!(StreamReader::new((&stream[..]).chain(Silent), &registry::<Order>()).read().unwrap(), Some(order(0)));
    *stream.last_mut().unwrap() ^= 1;
    let error = StreamReader::new((&stream[..]).chain(Silent), &registry::<Order>()).read::<Order>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Damaged);
}
