//! `cat` and `encode`, run as a user would.

mod cat;
mod encode;
mod terminal;

use std::io::Write;
use std::process::{Command, Stdio};

use tuplewire::check::{Check, LockMode};
use tuplewire::stream::StreamWriter;
use tuplewire::{Codec, Registry, Value};

#[derive(Codec, Debug, PartialEq)]
struct Person {
    name: String,
    age: u32,
}

#[derive(Codec, Debug, PartialEq)]
#[codec(name = "Person")]
struct NewPerson {
    name: String,
    age: u32,
    id: Option<uuid::Uuid>,
}

#[derive(Codec, Debug)]
struct Parcel {
    content: Value,
}

fn person(age: u32) -> Person {
    Person { name: "xi".into(), age }
}

fn registry() -> Registry {
    Registry::builder().register::<Person>().register::<Parcel>().build().unwrap()
}

fn new_registry() -> Registry {
    Registry::builder().register::<NewPerson>().register::<Parcel>().build().unwrap()
}

/// A stream with one block for each person.
fn people(ages: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let mut out = StreamWriter::new(Vec::new(), &registry());
    for age in ages {
        out.write(&person(age)).and_then(|()| out.flush()).unwrap();
    }
    out.finish().unwrap()
}

struct Directory(tempfile::TempDir);

struct Outcome {
    status: i32,
    output: Vec<u8>,
    errors: String,
}

impl Directory {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Its `codec.lock` has `Person` as the current version.
    fn with_lock() -> Self {
        let directory = Self::new();
        directory.lock("codec.lock", &registry());
        directory
    }

    fn lock(&self, name: &str, registry: &Registry) {
        Check::new(registry).lock_mode(LockMode::Update).assert(self.0.path().join(name));
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tuplewire"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
        let mut child = self.command(arguments).spawn().unwrap();
        // The command may fail before it reads.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        let output = child.wait_with_output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        Outcome { status: output.status.code().unwrap(), output: output.stdout, errors }
    }
}

impl Outcome {
    #[track_caller]
    fn bytes(self) -> Vec<u8> {
        assert_eq!((self.status, &*self.errors), (0, ""));
        self.output
    }

    #[track_caller]
    fn text(self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    /// Gives what was printed before that.
    #[track_caller]
    fn fails(self, status: i32, mentions: &[&str]) -> Vec<u8> {
        assert_eq!(self.status, status, "{}", self.errors);
        assert!(mentions.iter().all(|it| self.errors.contains(it)), "{mentions:?} are not all in: {}", self.errors);
        self.output
    }
}

/// What `cat --values` prints for these people.
fn lines(ages: impl IntoIterator<Item = u32>) -> Vec<u8> {
    ages.into_iter().flat_map(|age| format!("{{\"name\":\"xi\",\"age\":{age}}}\n").into_bytes()).collect()
}

#[test]
fn inspect_looks_in_every_lock() {
    let directory = Directory::with_lock();
    directory.lock("new.lock", &new_registry());
    let new = new_registry().encode(&NewPerson { name: "mo".into(), age: 1, id: None }).unwrap();
    directory.run("inspect", &new).fails(1, &["lacks this version"]);
    for (message, name) in [(new, "mo"), (registry().encode(&person(1)).unwrap(), "xi")] {
        assert!(directory.run("inspect --lock codec.lock --lock new.lock", message).text().contains(name));
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let directory = Directory::new();
    directory.write("script", &directory.run("completions bash", "").bytes());
    for (words, completed) in [("enc", "encode"), ("cat --sk", "--skip-damaged")] {
        let script = format!(
            "source ./script; COMP_WORDS=(tuplewire {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _tuplewire tuplewire ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        let output = Command::new("bash").args(["-c", &script]).current_dir(&directory.0).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), completed);
    }
}
