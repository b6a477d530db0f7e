//! Opens a file to append to it, and removes a tear at its end.
//!
//! It leaves out the zeros at the end, hops from head to head to the last whole block, and scans from there. The file
//! is cut at the first tear that no block and no damage follows. If the last block promised another, an empty block is
//! added to end its run.

use std::fs::{File, TryLockError};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use tuplewire_core::internal::io_failure;
use tuplewire_core::{Limits, Registry, Result, warn};

use crate::StreamWriter;
use crate::block::{Head, MARKER, kind, next_number};
use crate::input::Input;
use crate::scanner::{Found, Scanner};

impl StreamWriter<File> {
    /// Opens or creates a file, and writes after what it holds. Any version of the program may have written that.
    ///
    /// If the last writer was stopped inside a block, that block is removed with a warning, so that the file reads
    /// to its end again. So are the zeros that a power cut can leave at the end. No whole block is ever removed, be it
    /// damaged. The file is locked until it is closed.
    ///
    /// # Errors
    /// If the file cannot be opened, is not a stream, or is being appended to by another writer.
    pub fn append(path: impl AsRef<Path>, registry: &Registry) -> Result<Self> {
        let path = path.as_ref();
        let open = || {
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            lock(&file)?;
            remove_tear(&mut file, registry.limits()).map(|faults| (file, faults))
        };
        let (file, Faults { tear, damage }) =
            open().map_err(|error| io_failure(format_args!("append to {}", path.display()), &error))?;
        if let Some(offset) = tear {
            warn(format_args!("{} was torn at byte {offset}, so its last records are lost", path.display()));
        }
        if let Some(offset) = damage {
            let path = path.display();
            warn(format_args!("{path} is damaged at byte {offset}; a reader must skip that to get the new records"));
        }
        let mut writer = Self::new(file, registry);
        writer.removed_tear = tear;
        Ok(writer)
    }

    /// The offset of the tear that [`append`](Self::append) has removed, if there was one.
    pub fn removed_tear(&self) -> Option<u64> {
        self.removed_tear
    }
}

/// Waits for up to a second, since a child process that is being started shares its parent's locks for a moment.
fn lock(file: &File) -> io::Result<()> {
    for _ in 0..100 {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Err(io::Error::new(io::ErrorKind::ResourceBusy, "another writer has it open; give each writer a file of its own"))
}

/// The offsets of what is wrong from the last block on. The blocks before that are not read.
struct Faults {
    tear: Option<u64>,
    damage: Option<u64>,
}

fn remove_tear(file: &mut File, limits: Limits) -> io::Result<Faults> {
    let size = file.metadata()?.len();
    let end = start_of_last_zeros(file, size)?;
    let start = last_block(file, end)?;
    file.seek(SeekFrom::Start(start))?;
    let mut input = Input::new((&*file).take(end - start));
    let mut scanner = Scanner::new(limits).starting_at(start);
    let mut has_ended = false;
    let mut tear = None;
    let mut damage = None;
    let mut last_head = None;
    loop {
        let wanting = input.taking(|input| {
            loop {
                match scanner.next(input, has_ended) {
                    Found::Wanting(length) => break Some(length),
                    Found::End => break None,
                    // Of several tears in a row, the first is where the whole blocks end.
                    Found::Tear(offset) => tear = tear.or(Some(offset)),
                    Found::Block { head, .. } => (tear, last_head) = (None, Some(head)),
                    Found::Damage(it) => (tear, damage, last_head) = (None, damage.or(Some(it.offset)), None),
                }
            }
        });
        let Some(length) = wanting else { break };
        has_ended = input.fill(length)?;
    }
    let Some(offset) = tear.or((end < size).then_some(end)) else { return Ok(Faults { tear: None, damage }) };
    file.set_len(offset)?;
    if let Some(open) = last_head.filter(|head| head.more_follows()) {
        let mut ending = Vec::new();
        Head::new(kind::RECORDS, next_number(open.number), false).write(&[], &mut ending);
        file.write_all(&ending)?;
    }
    Ok(Faults { tear: Some(offset), damage })
}

/// No block ends in a zero byte.
fn start_of_last_zeros(mut file: &File, size: u64) -> io::Result<u64> {
    let mut end = size;
    let mut buffer = [0; 4096];
    while end > 0 {
        let start = end.saturating_sub(buffer.len() as u64);
        let piece = &mut buffer[..(end - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(piece)?;
        if let Some(last) = piece.iter().rposition(|byte| *byte != 0) {
            return Ok(start + last as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}

/// The offset of the last block before `end`. It goes from head to head, without reading the payloads.
fn last_block(file: &File, end: u64) -> io::Result<u64> {
    let mut file = BufReader::new(file);
    file.rewind()?;
    let mut last = 0;
    let mut offset = 0;
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        file.by_ref().take(Head::LENGTH as u64).read_to_end(&mut bytes)?;
        if offset == 0 && !bytes.iter().zip(MARKER).all(|(byte, wanted)| *byte == wanted) && !is_torn_marker(&bytes) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "it is not a tuplewire stream; choose another file",
            ));
        }
        let Some(head) = Head::parse(&bytes).filter(|head| offset + head.block_length() <= end) else {
            return Ok(last);
        };
        file.seek_relative(head.block_length() as i64 - Head::LENGTH as i64)?;
        (last, offset) = (offset, offset + head.block_length());
    }
}

/// Whether the first writer got no further than part of its marker, and another has appended.
fn is_torn_marker(bytes: &[u8]) -> bool {
    (1..MARKER.len()).any(|part| bytes.strip_prefix(&MARKER[..part]).is_some_and(|rest| rest.starts_with(&MARKER)))
}
