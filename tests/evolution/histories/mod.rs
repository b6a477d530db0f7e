//! Random edits of some types, release after release, with messages stored at each.
//!
//! Every release reads every message, older and newer. It must get what the model says the message means, and may fail
//! only if the value has no such meaning, or the check has reported a break in between. An older release gets to know the newer
//! schemas in each of the ways in [`Knowledge`].

mod codec;
mod edits;
mod forks;
mod model;

use std::collections::BTreeSet;
use std::path::Path;

use tuplewire::check::{Check, Compatibility, Finding, FindingKind, LockMode, Report};
use tuplewire::{ErrorKind, Registry, RegistryBuilder};

use self::codec::{Named, run_as};
use self::edits::Editor;
use self::model::{Filled, Kind, Model, Value};

const RELEASES: usize = 8;

/// The findings that say that stored bytes will mean something else. Once one is accepted, those have no truth.
const NEW_MEANINGS: [&str; 4] = ["its default was", "at position", "looks exactly like", "had this name"];

struct Message {
    release: usize,
    root: Root,
    bytes: Vec<u8>,
    schema_text: String,
    parts: Vec<Value>,
    filled: Filled,
}

#[derive(Clone, Copy, Debug)]
enum Root {
    Type,
    Pair,
    Set,
    Outcome,
}

impl Root {
    fn kinds(self) -> Vec<Kind> {
        match self {
            Self::Type => vec![Kind::Named(0)],
            Self::Pair => vec![Kind::Named(1), Kind::Named(2)],
            Self::Set => vec![Kind::Set(Box::new(Kind::Named(2)))],
            Self::Outcome => vec![Kind::Named(1)],
        }
    }

    fn encode(self, registry: &Registry, parts: &[Value]) -> tuplewire::Result<Vec<u8>> {
        match (self, parts[0].clone()) {
            (Self::Type, value) => registry.encode(&Named::<0>(value)),
            (Self::Pair, value) => registry.encode(&(Named::<1>(value), Named::<2>(parts[1].clone()))),
            (Self::Set, Value::Set(items)) => registry.encode(&BTreeSet::from_iter(items.into_iter().map(Named::<2>))),
            (_, value) => registry.encode(&Outcome::Ok(Named(value))),
        }
    }

    fn schema_text(self, registry: &Registry) -> tuplewire::Result<String> {
        match self {
            Self::Type => registry.schema_text::<Named<0>>(),
            Self::Pair => registry.schema_text::<(Named<1>, Named<2>)>(),
            Self::Set => registry.schema_text::<BTreeSet<Named<2>>>(),
            Self::Outcome => registry.schema_text::<Outcome>(),
        }
    }

    fn decode(self, registry: &Registry, bytes: &[u8]) -> tuplewire::Result<Vec<Value>> {
        Ok(match self {
            Self::Type => vec![registry.decode::<Named<0>>(bytes)?.0],
            Self::Pair => registry.decode::<(Named<1>, Named<2>)>(bytes).map(|(a, b)| vec![a.0, b.0])?,
            Self::Set => {
                vec![Value::Set(registry.decode::<BTreeSet<Named<2>>>(bytes)?.into_iter().map(|it| it.0).collect())]
            }
            Self::Outcome => vec![registry.decode::<Outcome>(bytes)?.unwrap().0],
        })
    }
}

/// What a reader has.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Knowledge {
    NewestLock,
    /// The lock file of its own release, and the schema text of each message.
    OwnLockAndTexts,
    Texts,
}

type Outcome = Result<Named<1>, u8>;

fn builder() -> RegistryBuilder {
    let named = Registry::builder().register::<Named<0>>().register::<Named<1>>().register::<Named<2>>();
    named.register::<BTreeSet<Named<2>>>().register::<Outcome>()
}

fn check(model: &Model, compatibility: Compatibility, mode: LockMode, lock: &Path) -> Report {
    run_as(model);
    let registry = builder().build().unwrap();
    let check = registry.types().iter().fold(Check::new(&registry), |check, info| check.excuse(info.name()));
    check.compatibility(compatibility).lock_mode(mode).run(lock)
}

/// How many messages of another release were read, and how many refused.
#[derive(Debug, Default)]
struct Tally {
    older: usize,
    newer: usize,
    refused: usize,
}

struct Project {
    seed: u64,
    compatibility: Compatibility,
    editor: Editor,
    lock: tempfile::TempPath,
    models: Vec<Model>,
    /// The lock file after each release.
    locks: Vec<String>,
    messages: Vec<Message>,
    /// The last release that was accepted with a break.
    last_break: usize,
    /// The last release that gave stored bytes another meaning.
    last_new_meaning: usize,
    /// The last release in which a field gained a default. That leaves the fingerprint, so it replaces the record.
    last_new_default: usize,
}

impl Project {
    fn new(seed: u64) -> Self {
        Self {
            seed,
            compatibility: if seed.is_multiple_of(4) { Compatibility::Both } else { Compatibility::Backward },
            editor: Editor::new(seed),
            lock: tempfile::NamedTempFile::new().unwrap().into_temp_path(),
            models: Vec::new(),
            locks: Vec::new(),
            messages: Vec::new(),
            last_break: 0,
            last_new_meaning: 0,
            last_new_default: 0,
        }
    }

    /// Edits until the check is green or its findings are accepted. Losses always are, and breaks now and then.
    fn release(&mut self) {
        let model = self.models.last().map(|last| self.editor.next(last)).unwrap_or_else(|| self.editor.first());
        let report = check(&model, self.compatibility, LockMode::Update, &self.lock);
        let breaks: Vec<_> = report.findings().iter().filter(|finding| finding.kind() != FindingKind::Lossy).collect();
        if !breaks.is_empty() {
            if self.editor.random.u8(..4) > 0 {
                return self.release();
            }
            self.last_break = self.models.len();
            // A field that may now have another type has its default anew.
            for message in &mut self.messages {
                message.filled.clear();
            }
            let has_new_meaning =
                |finding: &&Finding| NEW_MEANINGS.iter().any(|text| finding.to_string().contains(text));
            if self.editor.moved_positions || breaks.iter().any(has_new_meaning) {
                self.last_new_meaning = self.models.len();
            }
        }
        if !report.is_ok() {
            let names = report.findings().iter().map(|finding| finding.type_name().to_owned()).collect();
            let accepted = check(&model, self.compatibility, LockMode::Allow(names), &self.lock);
            assert!(accepted.is_ok(), "seed {}: {accepted}", self.seed);
        }
        let again = check(&model, self.compatibility, LockMode::Compare, &self.lock);
        assert!(again.is_ok(), "seed {}: {again}", self.seed);
        if self.editor.gained_default {
            self.last_new_default = self.models.len();
        }
        self.store(&model);
        self.models.push(model);
    }

    fn store(&mut self, model: &Model) {
        self.locks.push(std::fs::read_to_string(&self.lock).unwrap());
        let registry = builder().history(&self.locks[self.models.len()]).build().unwrap();
        for root in [Root::Type, Root::Type, Root::Pair, Root::Pair, Root::Set, Root::Outcome] {
            let parts: Vec<_> = root.kinds().iter().map(|kind| model.generate(kind, &mut self.editor.random)).collect();
            let bytes = root.encode(&registry, &parts).unwrap();
            let schema_text = root.schema_text(&registry).unwrap();
            self.messages.push(Message {
                release: self.models.len(),
                root,
                bytes,
                schema_text,
                parts,
                filled: Filled::new(),
            });
        }
    }

    /// The binary of one release reads the messages of these releases.
    fn read(&mut self, reader: usize, knowledge: Knowledge, writers: std::ops::Range<usize>, tally: &mut Tally) {
        let lock = match knowledge {
            Knowledge::NewestLock => self.locks.last().unwrap(),
            Knowledge::OwnLockAndTexts => &self.locks[reader],
            Knowledge::Texts => "",
        };
        let model = &self.models[reader];
        run_as(model);
        let registry = builder().history(lock).build().unwrap();
        for message in self.messages.iter_mut().filter(|message| writers.contains(&message.release)) {
            let is_newer = message.release > reader;
            let since = reader.min(message.release);
            if since < self.last_new_meaning {
                continue;
            }
            let filled = if is_newer { &mut Filled::new() } else { &mut message.filled };
            let parts = message.parts.iter().zip(message.root.kinds());
            let truth: Option<Vec<_>> = parts.map(|(part, kind)| model.represent(part, &kind, filled)).collect();
            let is_promised_forward = self.compatibility == Compatibility::Both && reader >= self.last_new_default;
            let is_promised = since >= self.last_break && (!is_newer || is_promised_forward);
            if knowledge != Knowledge::NewestLock {
                registry.learn(&message.schema_text).unwrap();
            }
            let outcome = message.root.decode(&registry, &message.bytes);
            let is_right = match &outcome {
                Ok(value) => Some(value) == truth.as_ref(),
                Err(_) if since < self.last_break => true,
                Err(error) => !is_promised && truth.is_none() && error.kind() == ErrorKind::Incompatible,
            };
            let Message { release, root, parts, schema_text, .. } = message;
            assert!(
                is_right,
                "seed {}: release {reader} with {knowledge:?} reads a {root:?} of release {release}\nsent {parts:?}\ngot  {outcome:?}\ntrue {truth:?}\n{lock}\n{schema_text}",
                self.seed
            );
            match outcome {
                Err(_) => tally.refused += 1,
                Ok(_) if is_newer => tally.newer += 1,
                Ok(_) => tally.older += 1,
            }
        }
    }
}

/// `HISTORIES=5000` tries more.
#[test]
fn every_message_reads_as_its_history_says_unless_the_check_said_otherwise() {
    let histories = std::env::var("HISTORIES").map_or(60, |count| count.parse().unwrap());
    let mut tally = Tally::default();
    // The seeds at the end have found faults.
    for seed in (0..histories).chain([475, 1482]) {
        let mut project = Project::new(seed);
        for release in 0..RELEASES {
            project.release();
            project.read(release, Knowledge::NewestLock, 0..release, &mut tally);
        }
        for reader in 0..RELEASES {
            project.read(reader, Knowledge::NewestLock, reader + 1..RELEASES, &mut tally);
            let by_texts = [Knowledge::OwnLockAndTexts, Knowledge::Texts][(seed as usize + reader) % 2];
            project.read(reader, by_texts, reader + 1..RELEASES, &mut tally);
        }
    }
    let least = histories as usize;
    assert!(tally.older > 80 * least && tally.newer > 120 * least && tally.refused > least, "{tally:?}");
}
