//! The modules of codec-core depend one way.

use std::path::{Path, PathBuf};

/// Each may use those before it.
const LAYERS: &[&str] = &[
    "btree",
    "names",
    "namespace",
    "error",
    "io_error",
    "table",
    "runtime",
    "warning",
    "limits",
    "stack",
    "value",
    "wire",
    "schema",
    "codec",
    "types",
    "native",
    "via",
    "lock",
    "evolve",
    "registry",
    "bytes_mut",
    "generated",
    "internal",
];

fn files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The modules and re-exported items that code names after `crate::`.
fn named_from_the_root(source: &str) -> Vec<String> {
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let paths = code.split("crate::").skip(1).flat_map(|path| match path.strip_prefix('{') {
        Some(list) => words(list.split('}').next().unwrap()).collect(),
        None => Vec::from_iter(words(path).next()),
    });
    paths.map(str::to_owned).collect()
}

#[test]
fn no_module_of_the_core_uses_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../codec-core/src");
    let root = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let layer = |name: &str| {
        let mut exports = root.split("pub use ").skip(1).map(|export| export.split(';').next().unwrap());
        let exporter = exports.find(|export| words(export).any(|word| word == name)).and_then(|it| words(it).next());
        let position = |module: &str| LAYERS.iter().position(|layer| *layer == module);
        position(name).or_else(|| position(exporter?)).unwrap_or_else(|| panic!("`{name}` has no layer"))
    };
    for file in files(&source).into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let own = layer(words(file.strip_prefix(&source).unwrap().to_str().unwrap()).next().unwrap());
        for name in named_from_the_root(&std::fs::read_to_string(&file).unwrap()) {
            assert!(layer(&name) <= own, "{} uses `{name}`, which is in a later layer", file.display());
        }
    }
}
