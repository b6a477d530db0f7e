//! Measurements that need a crate with many types, which is generated and built in a scratch directory.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use harness::{median, timed};

/// Types 0 to 9,999 are instances of one generic type, so that they compile in reasonable time.
const REGISTRY: &str = r#"
use std::{hint::black_box, time::Instant};
use tuplewire::{Registry, RegistryBuilder};
#[derive(tuplewire::Codec)] struct Type<const A: u8, const B: u8, const C: u8, const D: u8>(u32);
type Add = fn(RegistryBuilder) -> RegistryBuilder;
macro_rules! each {
    ($all:ident $a:tt $b:tt $c:tt $d:tt) => { $all.push(RegistryBuilder::register::<Type<$a, $b, $c, $d>>) };
    ($all:ident $($n:tt)*) => { {
        each!($all $($n)* 0); each!($all $($n)* 1); each!($all $($n)* 2); each!($all $($n)* 3); each!($all $($n)* 4);
        each!($all $($n)* 5); each!($all $($n)* 6); each!($all $($n)* 7); each!($all $($n)* 8); each!($all $($n)* 9);
    } };
}
fn main() {
    let mut all = Vec::<Add>::new();
    each!(all);
    println!("\n| Types | Build, µs a type | `encode_any` and `decode_any`, ns |\n|--:|--:|--:|");
    for count in [10, 10, 100, 1_000, 10_000].into_iter().enumerate() {
        let start = Instant::now();
        let registry = all[..count.1].iter().fold(Registry::builder(), |builder, add| add(builder)).build().unwrap();
        let (build, start) = (start.elapsed().as_secs_f64() * 1e6 / count.1 as f64, Instant::now());
        let value = tuplewire::Value::new(Type::<0, 0, 0, 7>(1));
        (0..1_000_000).for_each(|_| drop(black_box(registry.decode_any(&registry.encode_any(&value).unwrap()))));
        if count.0 > 0 { println!("| {} | {build:.1} | {} |", count.1, start.elapsed().as_nanos() / 1_000_000); }
    }
}
"#;

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> io::Result<Self> {
        let (directory, root) = (tempfile::tempdir()?, PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../.."));
        let manifest = format!(
            "[package]\nname = 'scratch'\nedition = '2024'\n[dependencies]\n\
             tuplewire = {{ path = {root:?}, default-features = false, features = ['check'] }}\n\
             serde = {{ version = '1', features = ['derive'] }}\npostcard = {{ version = '1', default-features = false, features = ['use-std'] }}\n\
             [profile.dev]\nincremental = false\n\
             [profile.many]\ninherits = 'release'\n[profile.many.package.scratch]\nopt-level = 0\n"
        );
        std::fs::create_dir(directory.path().join("src"))?;
        std::fs::write(directory.path().join("Cargo.toml"), manifest).map(|()| Self(directory))
    }

    /// Returns the seconds that cargo took.
    fn cargo(&self, source: &str, arguments: &[&str]) -> io::Result<f64> {
        std::fs::write(self.0.path().join("src/main.rs"), source)?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).arg("--quiet").current_dir(&self.0).env_remove("CARGO_TARGET_DIR");
        Ok(timed(|| assert!(cargo.status().unwrap().success())).as_secs_f64())
    }
}

fn structs(derives: &str) -> String {
    let each = (0..200).map(|index| {
        let inner = if index % 5 == 0 { "bool".to_owned() } else { format!("S{}", index - 1) };
        format!("#[derive({derives})] struct S{index} {{ a: u64, b: String, c: Option<i32>, d: Vec<String>, e: f64, f: {inner} }}\n")
    });
    each.collect()
}

/// Both encode and decode every struct, since code that nothing calls is never generated.
fn program(derives: &str, decode: &str, encode: &str) -> String {
    let calls = (0..200)
        .map(|index| format!("std::hint::black_box({decode}::<S{index}>(&input).map(|it| {encode}(&it))).ok();\n"));
    format!(
        "{}fn main() {{ let input = std::hint::black_box(vec![]);\n{} }}",
        structs(derives),
        calls.collect::<String>()
    )
}

pub fn measure() -> io::Result<()> {
    let scratch = Scratch::new()?;
    let ours = program("tuplewire::Codec", "tuplewire::from_slice", "tuplewire::to_vec");
    let serde = program("serde::Serialize, serde::Deserialize", "postcard::from_bytes", "postcard::to_stdvec");
    println!("\n| 200 structs | tuplewire, s | serde and postcard, s | Ratio |\n|---|--:|--:|--:|");
    for arguments in [&["check"][..], &["build"], &["build", "--release"], &["build", "--release", "--jobs=1"]] {
        scratch.cargo("fn main() {}", arguments)?;
        let pairs = (0..3)
            .map(|_| Ok((scratch.cargo(&ours, arguments)?, scratch.cargo(&serde, arguments)?)))
            .collect::<io::Result<Vec<_>>>()?;
        let (ours, serde) = (median(pairs.iter().map(|pair| pair.0)), median(pairs.iter().map(|pair| pair.1)));
        println!("| `cargo {}` | {ours:.1} | {serde:.1} | {:.2} |", arguments.join(" "), ours / serde);
    }
    let check = r#"fn main() {
        let (registry, start) = (tuplewire::Registry::builder().linked().build().unwrap(), std::time::Instant::now());
        tuplewire::check::Check::new(&registry).lock_mode(tuplewire::check::LockMode::Update).assert("codec.lock");
        println!("\nThe check of {} types in a debug build: {:.1?}", registry.types().len(), start.elapsed());
    }"#;
    scratch.cargo(&(structs("tuplewire::Codec") + check), &["run"])?;
    scratch.cargo(REGISTRY, &["run", "--profile", "many"]).map(drop)
}
