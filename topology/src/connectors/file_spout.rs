//! The spout that reads text files.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

use crate::{Next, Position, Result, Spout, SpoutCollector, Task};

/// With `cut_long_lines`, a longer line is cut at its next white space.
const LONG_LINE: u64 = 16 << 10;

/// Past this, a line or a word is refused.
const MAX_BYTES: u64 = 32 << 20;

/// A file is recognized by so many bytes of what has been read.
const START_BYTES: u64 = 4 << 10;

/// The offset of the next line, and the CRC-32 of the file's start.
type FilePosition = Position<(u64, u32)>;

/// Emits each line of some UTF-8 files, untracked and without its line end, as a tuple of one `String`.
///
/// Each file is a partition, and the tasks take the files in turn. With [checkpoints](crate::Config::checkpoints), the
/// spout resumes at the first line that the state does not have. A file may grow by whole lines between runs. One that has been
/// replaced or cut short is an error.
///
/// ```
/// # use tuplewire_topology::*;
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, "to be\r\nor not")?;
///
/// let (mut topology, files) = (Topology::builder("lines"), [file.path().to_owned()]);
/// topology.spout("lines", 1, move |task| FileSpout::open(task, &files)).emits(["line"]);
/// topology.collect("lines");
/// let report = topology.build()?.run_local(Config::default())?;
/// assert_eq!(report.rows::<(&str,)>("lines")?, [("to be",), ("or not",)]);
/// # Ok::<(), BoxError>(())
/// ```
pub struct FileSpout {
    waiting: VecDeque<(PathBuf, FilePosition)>,
    current: Option<OpenFile>,
    line: Vec<u8>,
    cuts_long_lines: bool,
    time_of: Option<TimeOf>,
}

type TimeOf = Box<dyn FnMut(&str) -> Result<i64>>;

struct OpenFile {
    path: PathBuf,
    input: BufReader<File>,
    offset: u64,
    start: crc32fast::Hasher,
    position: FilePosition,
    /// The event time of the line whose next piece is still to come.
    line_time: Option<i64>,
}

impl FileSpout {
    /// Claims this task's share of `files`. Every task must be given the same list.
    ///
    /// # Errors
    /// With checkpoints, if one of them is not a regular file, or is not the file that was read before.
    pub fn open(task: &Task, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        // Unlike `Task::positions`, this works in Storm too.
        let mut positions = task.ask_for("files", |states| states.positions("files"))?;
        let mut waiting = VecDeque::new();
        let mut mentions = HashMap::<_, usize>::new();
        for (index, path) in files.into_iter().enumerate() {
            let path = path.as_ref();
            let name = PathBuf::from_iter(path.components().filter(|&part| part != Component::CurDir));
            let name = name.display().to_string();
            let mention = *mentions.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if index % task.count() == task.index() {
                let position = positions.claim(if mention > 1 { format!("{name} #{mention}") } else { name })?;
                if task.has_checkpoints() {
                    check(path, &position).map_err(|why| unreadable(path, why))?;
                }
                waiting.push_back((path.to_owned(), position));
            }
        }
        Ok(Self { waiting, current: None, line: Vec::new(), cuts_long_lines: false, time_of: None })
    }

    /// Emits a line of more than 16 KiB in pieces that end at white space, so that memory does not depend on line ends.
    /// Default: a line is emitted whole, and is refused past 32 MiB.
    #[must_use]
    pub fn cut_long_lines(self) -> Self {
        Self { cuts_long_lines: true, ..self }
    }

    /// Gives each line the event time that `time_of` finds in it, in milliseconds since 1970. An error stops the topology.
    ///
    /// A task has one watermark and reads its files one after another, so files whose times overlap need a task each.
    /// With [`cut_long_lines`](Self::cut_long_lines), `time_of` gets a line's first piece, and all pieces have that time. A
    /// restart in the middle of such a line gives it the piece at which the run resumes.
    #[must_use]
    pub fn event_time(self, time_of: impl FnMut(&str) -> Result<i64> + 'static) -> Self {
        Self { time_of: Some(Box::new(time_of)), ..self }
    }
}

impl Spout for FileSpout {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let Some(file) = &mut self.current else {
            let Some((path, position)) = self.waiting.pop_front() else { return Ok(Next::Done) };
            self.current = Some(OpenFile::at(&path, position).map_err(|why| unreadable(&path, why))?);
            return Ok(Next::More);
        };
        let read = if self.cuts_long_lines { read_piece } else { read_line };
        self.line.clear();
        read(&mut file.input, &mut self.line).map_err(|why| unreadable(&file.path, why))?;
        if self.line.is_empty() {
            self.current = None;
            return Ok(Next::More);
        }
        let line = str::from_utf8(&self.line).map_err(|why| {
            format!("{} is not UTF-8 at byte {}", file.path.display(), file.offset + why.valid_up_to() as u64)
        })?;
        let line = line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line));
        let line = line.strip_prefix('\u{feff}').filter(|_| file.offset == 0).unwrap_or(line);
        match &mut self.time_of {
            None => out.emit((line,))?,
            Some(time_of) => {
                let time = file.line_time.map_or_else(|| time_of(line), Ok).map_err(|why| {
                    format!("the line at byte {} of {} has no time: {why}", file.offset, file.path.display())
                })?;
                file.line_time = Some(time).filter(|_| !self.line.ends_with(b"\n"));
                out.at(time).emit((line,))?
            }
        };
        file.pass(&self.line);
        // The file has ended inside this line. If it grows now, what follows is no line of its own.
        let is_piece = self.cuts_long_lines
            && self.line.len() as u64 > LONG_LINE
            && self.line.last().copied().is_some_and(is_space);
        if !self.line.ends_with(b"\n") && !is_piece {
            self.current = None;
        }
        Ok(Next::More)
    }
}

impl OpenFile {
    fn at(path: &Path, position: FilePosition) -> io::Result<Self> {
        let ((offset, start), mut file) = (position.get().unwrap_or_default(), File::open(path)?);
        // A pipe cannot seek at all.
        if offset > 0 {
            file.seek(SeekFrom::Start(offset))?;
        }
        let input = BufReader::with_capacity(64 << 10, file);
        let start = crc32fast::Hasher::new_with_initial(start);
        Ok(Self { path: path.to_owned(), input, offset, start, position, line_time: None })
    }

    #[inline]
    fn pass(&mut self, line: &[u8]) {
        if self.offset < START_BYTES {
            self.start.update(&line[..line.len().min((START_BYTES - self.offset) as usize)]);
        }
        self.offset += line.len() as u64;
        self.position.set((self.offset, self.start.clone().finalize()));
    }
}

fn check(path: &Path, position: &FilePosition) -> io::Result<()> {
    let ((offset, start), metadata) = (position.get().unwrap_or_default(), path.metadata()?);
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file, so a restart could not go back to a checkpoint in it"));
    }
    let mut bytes = vec![0; offset.min(START_BYTES).min(metadata.len()) as usize];
    let file = File::open(path)?;
    file.read_exact_at(&mut bytes, 0)?;
    if metadata.len() < offset || crc32fast::hash(&bytes) != start {
        return Err(io::Error::other(format!(
            "it is not the file of which the checkpoint has {offset} bytes; put that one back, or give this one a new name"
        )));
    }
    let mut last = [0];
    if (1..metadata.len()).contains(&offset) && file.read_at(&mut last, offset - 1)? == 1 && !is_space(last[0]) {
        tuplewire_core::warn(format_args!(
            "{} had no line end at byte {offset} and has grown since, so the rest of that line is emitted as another",
            path.display()
        ));
    }
    Ok(())
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn unreadable(path: &Path, why: io::Error) -> String {
    format!("cannot read {}: {why}", path.display())
}

fn read_line(input: &mut BufReader<File>, line: &mut Vec<u8>) -> io::Result<()> {
    if input.take(MAX_BYTES + 1).read_until(b'\n', line)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it has a line of more than {} MiB", MAX_BYTES >> 20)));
    }
    Ok(())
}

fn read_piece(input: &mut BufReader<File>, piece: &mut Vec<u8>) -> io::Result<()> {
    input.take(LONG_LINE).read_until(b'\n', piece)?;
    if piece.ends_with(b"\n") {
        return Ok(());
    }
    for byte in input.bytes() {
        if is_space(*piece.push_mut(byte?)) {
            break;
        }
        if piece.len() as u64 > MAX_BYTES {
            return Err(io::Error::other(format!("it has a word of more than {} MiB", MAX_BYTES >> 20)));
        }
    }
    if piece.ends_with(b"\r") && input.fill_buf()?.starts_with(b"\n") {
        input.read_until(b'\n', piece)?;
    }
    Ok(())
}

impl fmt::Debug for FileSpout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileSpout").field("file", &self.current.as_ref().map(|file| &file.path)).finish_non_exhaustive()
    }
}
