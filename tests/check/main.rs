//! The check goes red and names the culprit, or stays green.

mod conversions;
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
        check.lock_mode(tuplewire::check::LockMode::Update).assert(project.lock());
        project
    }

    fn lock(&self) -> PathBuf {
        self.0.path().join("codec.lock")
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.lock()).unwrap()
    }

    fn run(&self, check: Check, mode: &str) -> Report {
        check.lock_mode(mode.parse().unwrap()).run(self.lock())
    }
}

fn of<T: DecodeOwned + Send + 'static>() -> Check {
    Check::new(&Registry::builder().register::<T>().build().unwrap())
}

#[track_caller]
fn assert_finds<const N: usize>(report: &Report, kind: FindingKind, path: &str, parts: [&str; N]) {
    let mut found = report.findings().iter().filter(|finding| (finding.kind(), finding.path()) == (kind, path));
    let has_parts = |text: String| parts.iter().all(|part| text.contains(part));
    assert!(found.any(|finding| has_parts(finding.to_string())), "no {kind:?} at {path:?} with {parts:?} in {report}");
}

#[track_caller]
fn assert_green(report: &Report) {
    assert!(report.is_ok(), "{report}");
}
