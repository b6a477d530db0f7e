//! `tuplewire merge`.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;
use tuplewire_core::internal::Lock;

use crate::replacement::Replacement;
use crate::{Result, Verdict};

pub const EXAMPLES: &str = "\
To let git unite lock files:
  echo 'codec.lock merge=tuplewire' >> .gitattributes
  git config merge.tuplewire.driver 'tuplewire merge --base %O %A %B'

To resolve a conflict:
  git show :2:./codec.lock > codec.lock
  git show :3:./codec.lock > theirs.lock
  tuplewire merge codec.lock theirs.lock

Exit status: 0 if the files were united, and 2 if not. The first file is then as it was.";

#[derive(clap::Args)]
pub struct Arguments {
    /// The lock file that receives what the others have
    ours: PathBuf,
    /// The other lock files, which are only read
    #[arg(required = true)]
    theirs: Vec<PathBuf>,
    /// The lock file that all were made from, as git gives it to a merge driver
    #[arg(long, value_name = "FILE")]
    base: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, as_json: bool, out: &mut impl Write) -> Result<Verdict> {
    // When a driver fails, git leaves no conflict markers, so our file looks as if it had been merged.
    let (ours, united) = merge(arguments).map_err(|why| {
        format!("{why}\nNothing was merged, so our file lacks their versions. Mend that and merge again; see `tuplewire merge --help`.")
    })?;
    let added: Vec<_> = united.missing_from(&ours).iter().map(ToString::to_string).collect();
    let mut forked: Vec<_> = united.versions().filter(|it| it.merged).map(|it| &it.definition.name).collect();
    forked.dedup();
    if as_json {
        crate::json::print(out, &json!({ "added": added, "changed_on_both_sides": forked }))?;
        return Ok(Verdict::Fine);
    }
    for record in added.iter() {
        writeln!(out, "Added {record}.")?;
    }
    if added.is_empty() {
        writeln!(out, "Our lock file already had every version.")?;
    }
    for name in forked.iter() {
        writeln!(out, "Both sides have changed `{name}`.")?;
    }
    writeln!(out, "Once the code compiles, run the check with `TUPLEWIRE_LOCK=update`.")?;
    Ok(Verdict::Fine)
}

/// Our lock as it was, and as it is now.
fn merge(arguments: &Arguments) -> Result<(Lock, Lock)> {
    // The files that git gives to a driver have names that say nothing.
    let read = |side: &str, path: &Path| Lock::read(path).map_err(|why| format!("{side}: {why}"));
    let ours = read("our side", &arguments.ours)?;
    let base = arguments.base.as_deref().map(|path| read("the base", path)).transpose()?.unwrap_or_default();
    let mut united = ours.clone();
    for path in &arguments.theirs {
        united = united.unite_from(&read("their side", path)?, &base);
    }
    united.messages.clear();
    let text = united.to_string();
    // A file that gains nothing keeps its format.
    if text != ours.unite(&Lock::default()).to_string() {
        text.parse::<Lock>().map_err(|why| format!("the files do not make one lock file ({why})"))?;
        replace(&arguments.ours, &text).map_err(|why| format!("cannot write {}: {why}", arguments.ours.display()))?;
    }
    Ok((ours, united))
}

fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let replacement = Replacement::of(path)?;
    replacement.file().write_all(text.as_bytes())?;
    replacement.commit()
}
