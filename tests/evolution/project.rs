//! A lock file that goes through releases.

use std::fmt::Debug;

use tuplewire::check::{Check, FindingKind, Report};
use tuplewire::{DecodeOwned, Registry, RegistryBuilder, Result};
use tuplewire_core::internal::Lock;

pub trait Message: DecodeOwned + Debug + Send + 'static {}

impl<T: DecodeOwned + Debug + Send + 'static> Message for T {}

pub struct Project(tempfile::TempPath);

pub fn of<T: Message>() -> RegistryBuilder {
    Registry::builder().register::<T>()
}

pub fn check(builder: RegistryBuilder) -> Check {
    Check::new(&builder.build().unwrap())
}

pub fn check_of<T: Message>() -> Check {
    check(of::<T>())
}

/// Whether `decode_any` makes a `T` of the message.
#[track_caller]
pub fn goes_to<T: Message>(registry: &Registry, message: &[u8]) -> bool {
    registry.decode_any(message).unwrap().downcast::<T>().is_ok()
}

pub fn encode<T: Message>(value: &T) -> Vec<u8> {
    of::<T>().build().unwrap().encode(value).unwrap()
}

/// Also asserts that nothing is lost, and that uniting again changes nothing.
#[track_caller]
pub fn united(ours: &str, theirs: &str, base: &str) -> String {
    let [ours, theirs, base] = [ours, theirs, base].map(|text| text.parse::<Lock>().unwrap());
    let text = ours.unite_from(&theirs, &base).to_string();
    let united: Lock = text.parse().unwrap();
    assert_eq!([&ours, &theirs, &base].map(|side| side.missing_from(&united)), [[], [], []]);
    assert_eq!(united.unite_from(&theirs, &base).to_string(), text);
    text
}

impl Project {
    pub fn new() -> Self {
        Self(tempfile::NamedTempFile::new().unwrap().into_temp_path())
    }

    /// A project whose first release has the type of `value`, and the message of that.
    #[track_caller]
    pub fn storing<T: Message>(value: &T) -> (Self, Vec<u8>) {
        let project = Self::new();
        project.release::<T>("update");
        (project, encode(value))
    }

    pub fn lock(&self) -> String {
        std::fs::read_to_string(&self.0).unwrap()
    }

    pub fn fork(&self) -> Self {
        let fork = Self::new();
        std::fs::copy(&self.0, &fork.0).unwrap();
        fork
    }

    #[track_caller]
    pub fn merged(&self, theirs: &Self, base: Option<&Self>) -> Self {
        let merged = Self::new();
        let base = base.map(Self::lock).unwrap_or_default();
        std::fs::write(&merged.0, united(&self.lock(), &theirs.lock(), &base)).unwrap();
        merged
    }

    /// Makes the file what format 1 would have of it, for the few facts that the tests use.
    pub fn downgrade(&self) {
        let lock = self.lock().replace("tuplewire-lock 2", "tuplewire-lock 1");
        let lines = lock.lines().filter(|line| !line.trim().starts_with("release "));
        let lines = lines.map(|line| match line.split_once(" | default") {
            Some((field, _)) => format!("{field} | default\n"),
            None => format!("{}\n", line.split(" | discriminant").flat_map(|it| it.split(" | is ")).next().unwrap()),
        });
        std::fs::write(&self.0, lines.collect::<String>()).unwrap();
    }

    pub fn run(&self, check: Check, mode: &str) -> Report {
        check.lock_mode(mode.parse().unwrap()).run(&self.0)
    }

    /// The check passes in this mode, and from then on without it.
    #[track_caller]
    pub fn pass(&self, check: impl Fn() -> Check, mode: &str) {
        for mode in [mode, ""] {
            let report = self.run(check(), mode);
            assert!(report.is_ok(), "{report}");
        }
    }

    #[track_caller]
    pub fn release<T: Message>(&self, mode: &str) {
        self.pass(check_of::<T>, mode);
    }

    /// The text of the breaking finding at `path`, which `update` does not record.
    #[track_caller]
    pub fn refusal(&self, check: Check, path: &str) -> String {
        let before = self.lock();
        let report = self.run(check, "update");
        let mut findings = report.findings().iter();
        let found = findings.find(|finding| finding.kind() == FindingKind::Breaking && finding.path() == path);
        let text = found.unwrap_or_else(|| panic!("nothing breaks at {path:?}: {report}")).to_string();
        assert_eq!(self.lock(), before);
        text
    }

    /// The check of `builder` passes in this mode. The result has the lock file as its history.
    #[track_caller]
    pub fn release_all(&self, builder: impl Fn() -> RegistryBuilder, mode: &str) -> Registry {
        self.pass(|| check(builder()), mode);
        builder().history(&self.lock()).build().unwrap()
    }

    pub fn registry<T: Message>(&self) -> Registry {
        of::<T>().history(&self.lock()).build().unwrap()
    }

    /// Also asserts that typed and dynamic decoding agree.
    #[track_caller]
    pub fn read<T: Message>(&self, message: &[u8]) -> Result<String> {
        let registry = self.registry::<T>();
        let typed = registry.decode::<T>(message).map(|value| format!("{value:?}"));
        let dynamic = registry.decode_any(message).ok().and_then(|value| value.downcast::<T>().ok());
        assert_eq!(typed.as_ref().ok(), dynamic.map(|value| format!("{value:?}")).as_ref(), "{typed:?}");
        typed
    }
}
