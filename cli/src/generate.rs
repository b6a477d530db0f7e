//! `tuplewire generate`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use serde_json::json;
use tuplewire_core::internal::Lock;
use tuplewire_generate::{MARK, Selection, java, python};

use crate::replacement::Replacement;
use crate::{Result, Verdict};

pub const EXAMPLES: &str = "\
Examples:
  tuplewire generate --lock codec.lock --java src/main/java --package com.example.shop
  tuplewire generate --lock codec.lock --python shop.py
  tuplewire generate --lock codec.lock --python shop.py --check

Exit status: 0 if all is well, 1 if `--check` finds stale source, and 2 for misuse.";

#[derive(clap::Args)]
#[command(group(ArgGroup::new("language").required(true).multiple(true)))]
pub struct Arguments {
    /// The lock file
    #[arg(long, value_name = "FILE", default_value = "codec.lock")]
    lock: PathBuf,
    /// Write Java into the package's directory under this one
    #[arg(long, value_name = "DIR", group = "language", requires = "package")]
    java: Option<PathBuf>,
    /// The Java package, which no other lock file may have
    #[arg(long, value_name = "NAME", requires = "java")]
    package: Option<String>,
    /// In Java, use a record for each time type that has values which java.time lacks, such as leap seconds
    #[arg(long, requires = "java")]
    exact_times: bool,
    /// Write a Python module to this file
    #[arg(long, value_name = "FILE", group = "language")]
    python: Option<PathBuf>,
    /// Generate only this type and what it holds; it may be a composition, such as `Vec<Order>`, and may be repeated
    #[arg(long = "type", value_name = "TYPE")]
    types: Vec<String>,
    /// Write nothing, and fail if the source is stale
    #[arg(long)]
    check: bool,
}

/// The text that each file must get, or `None` if it must go.
type Changes = BTreeMap<PathBuf, Option<String>>;

pub fn run(arguments: &Arguments, as_json: bool, out: &mut impl Write) -> Result<Verdict> {
    let lock = Lock::read(&arguments.lock).map_err(|why| format!("{why}; `--lock` names it"))?;
    let selection = Selection::new(&lock, &arguments.types)?;
    let mut wanted = Changes::new();
    if let (Some(root), Some(package)) = (&arguments.java, &arguments.package) {
        let files = java::files(&selection, java::Options { package, exact_times: arguments.exact_times })?;
        let directory = root.join(PathBuf::from_iter(package.split('.')));
        wanted.extend(generated_java(&directory)?.into_iter().map(|path| (path, None)));
        wanted.extend(files.into_iter().map(|(name, text)| (directory.join(name), Some(text))));
    }
    wanted.extend(arguments.python.clone().map(|path| (path, Some(python::file(&selection)))));
    let changes = changes(wanted)?;
    for warning in selection.warnings(&lock) {
        eprintln!("tuplewire: warning: {warning}");
    }
    if !arguments.check {
        apply(&changes)?;
    }
    report(&changes, arguments.check, as_json, out)?;
    Ok(if arguments.check && !changes.is_empty() { Verdict::Finding } else { Verdict::Fine })
}

fn generated_java(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries = match directory.read_dir() {
        Err(why) if why.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|why| format!("cannot read {}: {why}", directory.display()))?,
    };
    let mut generated = Vec::new();
    for entry in entries {
        let path = entry?.path();
        if path.extension().is_some_and(|it| it == "java") && read(&path)?.is_some_and(|text| is_generated(&text)) {
            generated.push(path);
        }
    }
    Ok(generated)
}

/// Leaves out what is as it should be. Git may have changed the ends of the lines.
fn changes(wanted: Changes) -> Result<Changes> {
    let mut changes = Changes::new();
    for (path, text) in wanted {
        match read(&path)? {
            Some(present) if !present.is_empty() && !is_generated(&present) => {
                return Err(format!(
                    "{} was not generated, so it stays; move it, or choose another place",
                    path.display()
                )
                .into());
            }
            Some(present) if text.as_ref().is_some_and(|text| text.lines().eq(present.lines())) => {}
            _ => {
                changes.insert(path, text);
            }
        }
    }
    Ok(changes)
}

fn read(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        Err(why) if why.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(why) => Err(format!("cannot read {}: {why}", path.display()).into()),
    }
}

fn is_generated(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.contains(MARK))
}

fn apply(changes: &Changes) -> Result<()> {
    // On a file system that ignores case, a file to remove may be the same as a file to write.
    for (path, _) in changes.iter().filter(|(_, text)| text.is_none()) {
        fs::remove_file(path).map_err(|why| format!("cannot remove {}: {why}", path.display()))?;
    }
    for (path, text) in changes.iter().filter_map(|(path, text)| Some((path, text.as_ref()?))) {
        write(path, text).map_err(|why| format!("cannot write {}: {why}", path.display()))?;
    }
    Ok(())
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let replacement = Replacement::of(path)?;
    replacement.file().write_all(text.as_bytes())?;
    replacement.commit()
}

fn report(changes: &Changes, is_check: bool, as_json: bool, out: &mut impl Write) -> Result<()> {
    let paths = |is_wanted: bool| -> Vec<_> {
        changes
            .iter()
            .filter(|(_, text)| text.is_some() == is_wanted)
            .map(|(path, _)| path.display().to_string())
            .collect()
    };
    let (written, removed) = (paths(true), paths(false));
    if as_json {
        let report = if is_check {
            json!({ "stale": written, "left_over": removed })
        } else {
            json!({ "written": written, "removed": removed })
        };
        return crate::json::print(out, &report);
    }
    let [write, remove] = if is_check { ["Stale:", "Left over:"] } else { ["Wrote", "Removed"] };
    for path in written.iter() {
        writeln!(out, "{write} {path}")?;
    }
    for path in removed.iter() {
        writeln!(out, "{remove} {path}")?;
    }
    match (changes.is_empty(), is_check) {
        (true, _) => writeln!(out, "The source is up to date.")?,
        (false, true) => writeln!(out, "Run this command without `--check`, and commit the result.")?,
        (false, false) => {}
    }
    Ok(())
}
