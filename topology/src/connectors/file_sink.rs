//! The bolt that writes files, exactly once.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::checkpoint::sync;
use crate::{Bolt, Collector, Result, Task, Tuple};

/// How the name of a file starts until its epoch ends.
const OPEN: &str = ".part-open";

/// Writes the bytes that a function makes of each tuple to files in a directory, exactly once.
///
/// Each task writes one file in each epoch that brings it anything, named `part-EPOCH-TASK`. The name starts with a dot
/// until the epoch is committed, and a file never changes after that. Without
/// [checkpoints](crate::Config::checkpoints), the files appear when the input ends, and a crash discards them. A
/// tracked input then stops the topology, since its source would not send it again. Give each sink a directory of its
/// own, which all hosts see.
///
/// ```
/// # use tuplewire_topology::*;
/// use std::io::Write;
///
/// let directory = tempfile::tempdir()?;
/// let (mut topology, path) = (Topology::builder("words"), directory.path().to_owned());
/// topology.spout_of("words", [("to",), ("be",)]).emits(["word"]);
/// let open = move |task: &Task| {
///     FileSink::open(task, &path, |input, out| Ok(writeln!(out, "{}", input.get::<&str>("word")?)?))
/// };
/// topology.bolt("files", 1, open).shuffle("words");
/// topology.build()?.run_local(Config::default())?;
/// assert_eq!(std::fs::read_to_string(directory.path().join("part-0000000000-0"))?, "to\nbe\n");
/// # Ok::<(), BoxError>(())
/// ```
pub struct FileSink {
    directory: PathBuf,
    index: usize,
    format: Format,
    bytes: Vec<u8>,
    /// The file of the current epoch, whose number is known only when it ends.
    open: Option<BufWriter<File>>,
    open_path: PathBuf,
    has_unpublished: bool,
    has_checkpoints: bool,
}

type Format = Box<dyn FnMut(&Tuple<'_>, &mut Vec<u8>) -> Result<()>>;

impl FileSink {
    /// Makes the directory if need be, publishes what was committed just before a crash, and removes what was not.
    /// If `format` fails, nothing of that tuple is written.
    ///
    /// # Errors
    /// If the directory cannot be used, or has output that is later than the checkpoint, and so would be repeated.
    pub fn open(
        task: &Task,
        directory: impl Into<PathBuf>,
        format: impl FnMut(&Tuple<'_>, &mut Vec<u8>) -> Result<()> + 'static,
    ) -> Result<Self> {
        let directory = directory.into();
        recover(&directory, task).map_err(|why| unwritable(&directory, why))?;
        // A worker of an earlier attempt may still be writing.
        let open_path = directory.join(format!("{OPEN}{}-{}", task.first_epoch(), task.index()));
        let format = Box::new(format);
        Ok(Self {
            directory,
            index: task.index(),
            format,
            bytes: Vec::new(),
            open: None,
            open_path,
            has_unpublished: false,
            has_checkpoints: task.has_checkpoints(),
        })
    }

    fn write(&mut self) -> io::Result<()> {
        let file = match &mut self.open {
            Some(file) => file,
            None => self.open.insert(BufWriter::with_capacity(64 << 10, File::create_new(&self.open_path)?)),
        };
        file.write_all(&self.bytes)
    }

    fn prepare(&mut self, epoch: u64) -> io::Result<()> {
        let Some(file) = self.open.take() else { return Ok(()) };
        file.into_inner()?.sync_all()?;
        fs::rename(&self.open_path, self.directory.join(format!(".{}", name(epoch, self.index))))?;
        self.has_unpublished = true;
        sync(&self.directory)
    }
}

impl Bolt for FileSink {
    fn execute(&mut self, input: &Tuple<'_>, out: &mut Collector) -> Result<()> {
        if !self.has_checkpoints && out.is_input_tracked() {
            return out.abort(
                "without checkpoints, a `FileSink` would lose the tuples that it has acked in a crash; set \
                 `tuplewire.checkpoint_dir`, or set `tuplewire.tracking` to false if the source starts again from its beginning",
            );
        }
        self.bytes.clear();
        (self.format)(input, &mut self.bytes)?;
        // The file may now have half a tuple, which no replay would mend.
        self.write().or_else(|why| out.abort(unwritable(&self.directory, why)))
    }

    fn epoch_ended(&mut self, epoch: u64, _: &mut Collector) -> Result<()> {
        Ok(self.prepare(epoch).map_err(|why| unwritable(&self.directory, why))?)
    }

    fn epoch_committed(&mut self, epoch: u64) -> Result<()> {
        if std::mem::take(&mut self.has_unpublished) {
            publish(&self.directory, epoch, self.index).map_err(|why| unwritable(&self.directory, why))?;
        }
        Ok(())
    }
}

fn name(epoch: u64, task: usize) -> String {
    format!("part-{epoch:010}-{task}")
}

fn publish(directory: &Path, epoch: u64, task: usize) -> io::Result<()> {
    let name = name(epoch, task);
    fs::rename(directory.join(format!(".{name}")), directory.join(name))?;
    sync(directory)
}

/// A file that a sink has written.
struct Output {
    name: String,
    /// `None` while it is being written.
    epoch: Option<u64>,
    writer: usize,
    is_published: bool,
}

impl Output {
    fn named(name: String) -> Option<Self> {
        let (epoch, writer) = name.trim_start_matches('.').strip_prefix("part-")?.split_once('-')?;
        let epoch = if name.starts_with(OPEN) { None } else { Some(epoch.parse().ok()?) };
        Some(Self { epoch, writer: writer.parse().ok()?, is_published: !name.starts_with('.'), name })
    }
}

fn recover(directory: &Path, task: &Task) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let entries = directory.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    let found = Vec::from_iter(entries.iter().filter_map(|entry| Output::named(entry.file_name().into_string().ok()?)));
    // Today's tasks share out the files of however many there were.
    let is_own = |output: &&Output| output.writer % task.count() == task.index();
    // Whether the file is from a run that came further than the checkpoint from which this one starts.
    let is_ahead = |output: &&Output| match (output.epoch, output.is_published) {
        (None, _) => false,
        // Epoch 0 is that of a run without checkpoints, in which another task may have finished already.
        (Some(0), is_published) => is_published && is_own(output) && task.resumed_epoch().is_none(),
        (Some(epoch), true) => task.resumed_epoch().is_none_or(|resumed| epoch > resumed),
        // This checkpoint directory has never reached that epoch. So the file is from a run with another directory,
        // which may have committed it.
        (Some(epoch), false) => epoch >= task.first_epoch(),
    };
    if let Some(Output { name, .. }) = found.iter().find(is_ahead) {
        let start = task.resumed_epoch().map_or("the beginning".to_owned(), |epoch| format!("epoch {epoch}"));
        return Err(io::Error::other(format!(
            "this run resumes from {start}, so it would repeat {name}; check the checkpoint directory, move away all \
             files that are later, or write to another directory"
        )));
    }
    for output in found.iter().filter(is_own).filter(|output| !output.is_published) {
        match task.resumed_epoch().filter(|&resumed| output.epoch == Some(resumed)) {
            Some(epoch) => publish(directory, epoch, output.writer)?,
            None => fs::remove_file(directory.join(&output.name))?,
        }
    }
    Ok(())
}

fn unwritable(directory: &Path, why: io::Error) -> String {
    format!("cannot write to {}: {why}", directory.display())
}

impl fmt::Debug for FileSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileSink").field("directory", &self.directory).finish_non_exhaustive()
    }
}
