//! The check goes red and names the culprit, or stays green.

mod lock_file;
mod round_trips;
mod schema_changes;

use std::path::PathBuf;

use tuplewire::check::{Check, FindingKind, Report};
use tuplewire::{DecodeOwned, Registry};

struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    #[track_caller]
    fn released(check: Check) -> Self {
        let project = Self::new();
        check.lock_mode("update").assert(project.lock());
        project
    }

    fn lock(&self) -> PathBuf {
        self.0.path().join("codec.lock")
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.lock()).unwrap()
    }

    fn run(&self, check: Check, mode: &str) -> Report {
        check.lock_mode(mode).run(self.lock())
    }
}

fn of<T: DecodeOwned + Send + 'static>() -> Check {
    Check::new(&Registry::builder().register::<T>().build().unwrap())
}

#[track_caller]
fn assert_finds<const N: usize>(report: &Report, kind: FindingKind, path: &str, parts: [&str; N]) {
    let found = report.findings().iter().find(|finding| (finding.kind(), finding.path()) == (kind, path));
    tuplewire_tests::assert_mentions(found.unwrap_or_else(|| panic!("no {kind:?} at {path:?} in {report}")), parts);
}

#[track_caller]
fn assert_green(report: &Report) {
    assert!(report.is_ok(), "{report}");
}
