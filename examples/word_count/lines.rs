//! A spout that reads its task's share of each file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use tuplewire::topology::{Next, Result, Spout, SpoutCollector};

const SAMPLE: &[u8] = include_bytes!("sample.txt");

/// A longer line is cut at its next white space, so that memory does not depend on line ends.
const LINE_BYTES: u64 = 16 << 10;

/// Past this, a word is refused.
const WORD_BYTES: usize = 32 << 20;

pub struct Lines {
    files: std::vec::IntoIter<PathBuf>,
    task: (u64, u64),
    share: Share,
    line: Vec<u8>,
}

struct Share {
    name: String,
    input: io::Take<Box<dyn BufRead>>,
    offset: u64,
}

impl Lines {
    pub fn open(files: &[PathBuf], index: usize, count: usize) -> Result<Self> {
        let text = if files.is_empty() && index == 0 { SAMPLE } else { &[] };
        let share = Share {
            name: "the sample".to_owned(),
            input: (Box::new(text) as Box<dyn BufRead>).take(u64::MAX),
            offset: 0,
        };
        Ok(Self { files: Vec::from(files).into_iter(), task: (index as u64, count as u64), share, line: Vec::new() })
    }
}

impl Spout for Lines {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let Share { name, input, offset } = &mut self.share;
        read_line(input, &mut self.line).map_err(|why| format!("cannot read {name}: {why}"))?;
        if self.line.is_empty() {
            let Some(path) = self.files.next() else { return Ok(Next::Done) };
            self.share =
                Share::open(&path, self.task).map_err(|why| format!("cannot read {}: {why}", path.display()))?;
            return Ok(Next::More);
        }
        let invalid =
            |why: std::str::Utf8Error| format!("{name} is not UTF-8 at byte {}", *offset + why.valid_up_to() as u64);
        let line = str::from_utf8(&self.line).map_err(invalid)?;
        out.emit((line.strip_prefix('\u{feff}').filter(|_| *offset == 0).unwrap_or(line),))?;
        *offset += self.line.len() as u64;
        Ok(Next::More)
    }
}

impl Share {
    /// The shares of a file meet at white space. A pipe has no length, and goes to the first task whole.
    fn open(path: &Path, (index, count): (u64, u64)) -> io::Result<Self> {
        let (name, metadata) = (path.display().to_string(), path.metadata()?);
        if index > 0 && !metadata.is_file() {
            return Ok(Self { name, input: (Box::new(io::empty()) as Box<dyn BufRead>).take(0), offset: 0 });
        }
        let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
        let mut border = |index: u64| -> io::Result<u64> {
            let (start, mut word) = (file.seek(SeekFrom::Start(metadata.len() / count * index))?, Vec::new());
            read_to_space(&mut file, &mut word).map(|()| start + word.len() as u64)
        };
        let end = if index + 1 < count && metadata.is_file() { border(index + 1)? } else { u64::MAX };
        let offset = if index > 0 { border(index)? } else { 0 };
        if metadata.is_file() {
            file.seek(SeekFrom::Start(offset))?;
        }
        Ok(Self { name, input: (Box::new(file) as Box<dyn BufRead>).take(end - offset), offset })
    }
}

/// The white space of `tr` in the C locale. Rust's ASCII set lacks the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<()> {
    line.clear();
    input.take(LINE_BYTES).read_until(b'\n', line)?;
    if line.ends_with(b"\n") { Ok(()) } else { read_to_space(input, line) }
}

fn read_to_space(input: &mut impl BufRead, text: &mut Vec<u8>) -> io::Result<()> {
    for byte in input.bytes() {
        if is_space(*text.push_mut(byte?)) {
            break;
        }
        if text.len() > WORD_BYTES {
            return Err(io::Error::other(format!("it has a word of more than {} MiB", WORD_BYTES >> 20)));
        }
    }
    Ok(())
}
