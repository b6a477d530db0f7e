//! Where the values go, and in which form.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use tuplewire_core::Registry;
use tuplewire_core::internal::{Header, RawRegistry};
use tuplewire_stream::StreamWriter;

use super::catalog::Catalog;
use crate::Result;
use crate::replacement::Replacement;

#[derive(clap::Args)]
#[group(id = "destination")]
pub struct Arguments {
    /// The file to write [default: standard output]
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// Add to the stream in that file
    #[arg(long, requires = "path")]
    append: bool,
    /// Compress the stream's blocks
    #[arg(long, ignore_case = true)]
    compression: Option<Compression>,
    /// What to write
    #[arg(long, ignore_case = true, default_value = "stream")]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A stream, which carries its schemas
    Stream,
    /// The bytes of one message
    Message,
    /// Each message as a line of hex digits
    Hex,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Compression {
    Lz4,
    Zstd,
}

pub enum Destination<'a> {
    StandardOutput,
    /// A pipe or a device.
    Direct(File),
    /// The old file stays locked meanwhile, since what a program appended to it would be lost.
    Replacing {
        content: Replacement,
        path: &'a Path,
        _old: Option<File>,
    },
    /// The new records wait in a file of their own until all have been encoded.
    Appending(Replacement, &'a Path),
}

impl<'a> Destination<'a> {
    pub fn open<'i>(arguments: &'a Arguments, mut inputs: impl Iterator<Item = &'i PathBuf>) -> Result<Self> {
        if arguments.format != Format::Stream && (arguments.append || arguments.compression.is_some()) {
            return Err("`--append` and `--compression` need `--format stream`".into());
        }
        let Some(path) = arguments.path.as_deref().filter(|path| *path != "-" && *path != "/dev/stdout") else {
            if arguments.format != Format::Hex && io::stdout().is_terminal() {
                return Err("the output is not text; name a file with `-o`, or use `--format hex`".into());
            }
            return Ok(Self::StandardOutput);
        };
        let mut is_input = |own: PathBuf| inputs.any(|input| input.canonicalize().is_ok_and(|input| input == own));
        let opened = match path.metadata() {
            Ok(metadata) if !metadata.is_file() => File::create(path).map(Self::Direct),
            _ if arguments.append => Replacement::of(path).map(|it| Self::Appending(it, path)),
            _ if path.canonicalize().is_ok_and(&mut is_input) => {
                Err(io::Error::other("it is an input; choose another file"))
            }
            _ => locked(path).and_then(|_old| Ok(Self::Replacing { content: Replacement::of(path)?, path, _old })),
        };
        Ok(opened.map_err(|why| unwritable(path, &why))?)
    }

    pub fn writer(&self) -> Box<dyn Write + '_> {
        match self {
            Self::StandardOutput => Box::new(io::stdout().lock()),
            Self::Direct(file) => Box::new(file),
            Self::Replacing { content, .. } | Self::Appending(content, _) => Box::new(content.file()),
        }
    }

    pub fn commit(self, registry: &Registry) -> Result<()> {
        match self {
            Self::StandardOutput | Self::Direct(_) => Ok(()),
            Self::Replacing { content, path, _old } => Ok(content.commit().map_err(|why| unwritable(path, &why))?),
            Self::Appending(content, path) => {
                let writer = StreamWriter::append(path, registry)?;
                Ok(append(writer, content.file()).map_err(|why| unwritable(path, &why))?)
            }
        }
    }
}

/// The file, if there is one, with the lock that `StreamWriter::append` takes.
fn locked(path: &Path) -> io::Result<Option<File>> {
    let Ok(file) = File::open(path) else { return Ok(None) };
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another writer has it open; choose another file")),
        // Where files cannot be locked, no program can append to one.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(Some(file)),
    }
}

/// Adds all of `content` to the writer's file, or nothing.
fn append(writer: StreamWriter<File>, mut content: &File) -> io::Result<()> {
    let mut file = writer.get_ref().try_clone()?;
    let length = file.metadata()?.len();
    let copy = || {
        writer.finish()?;
        content.rewind()?;
        io::copy(&mut content, &mut file)?;
        file.sync_all()
    };
    copy().or_else(|why| file.set_len(length).and(Err(why)))
}

fn unwritable(path: &Path, why: &io::Error) -> String {
    format!("cannot write {}: {why}", path.display())
}

pub enum Output<'a> {
    Stream {
        writer: Box<StreamWriter<Box<dyn Write + 'a>>>,
        described: HashSet<Header>,
    },
    /// The message waits for the end of the input, which may have a second value.
    Message {
        out: Box<dyn Write + 'a>,
        message: Vec<u8>,
    },
    Hex(BufWriter<Box<dyn Write + 'a>>),
}

impl<'a> Output<'a> {
    pub fn new(arguments: &Arguments, out: Box<dyn Write + 'a>, registry: &Registry) -> Self {
        match arguments.format {
            Format::Stream => {
                let writer = StreamWriter::new(out, registry).compression(match arguments.compression {
                    None => tuplewire_stream::Compression::None,
                    Some(Compression::Lz4) => tuplewire_stream::Compression::Lz4,
                    Some(Compression::Zstd) => tuplewire_stream::Compression::Zstd,
                });
                Self::Stream { writer: Box::new(writer), described: HashSet::new() }
            }
            Format::Message => Self::Message { out, message: Vec::new() },
            Format::Hex => Self::Hex(BufWriter::new(out)),
        }
    }

    pub fn write(&mut self, header: Header, body: &[u8], catalog: &Catalog) -> Result<()> {
        let used = catalog.take_used();
        match self {
            Self::Stream { writer, described } => {
                for (header, schema) in used.into_iter().filter(|(header, _)| described.insert(*header)) {
                    writer.describe(header, &RawRegistry(&catalog.registry).text_of(&schema))?;
                }
                writer.write_body(header, body)?;
            }
            Self::Message { message, .. } => *message = [&header.to_bytes(), body].concat(),
            Self::Hex(out) => writeln!(out, "{}{}", hex::encode(header.to_bytes()), hex::encode(body))?,
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Stream { writer, .. } => {
                writer.finish()?;
            }
            Self::Message { mut out, message } => out.write_all(&message).and_then(|()| out.flush())?,
            Self::Hex(mut out) => out.flush()?,
        }
        Ok(())
    }

    /// Leaves a stream torn, so that its reader does not take a part for the whole.
    pub fn abandon(self) {
        if let Self::Stream { writer, .. } = self {
            // The failure that has led here is the one to report.
            let _ = writer.abandon();
        }
    }
}
