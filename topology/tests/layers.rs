//! The modules of the runtime depend one way, and the protocol does no I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each may use those before it.
const LAYERS: &[&str] = &[
    "error",
    "threads",
    "config",
    "graph",
    "data",
    "counters",
    "protocol",
    "dataflow",
    "checkpoint",
    "state",
    "net",
    "shared",
    "task",
    "connectors",
    "time",
    "topology",
    "worker",
    "observe",
    "launch",
    "simulation",
    "fuzzing",
    "internal",
];

/// The code of each file, without comments and unit tests, by its path such as `task/bolt`.
fn sources() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = |path: &Path| path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let files = entries(&root).into_iter().flat_map(|path| if path.is_dir() { entries(&path) } else { vec![path] });
    let sources = files.filter(|file| file.extension().is_some_and(|it| it == "rs")).map(|file| {
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = text.split("]\nmod tests").next().unwrap().lines();
        let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        (file.strip_prefix(&root).unwrap().with_extension("").display().to_string(), code.join("\n"))
    });
    sources.filter(|(name, _)| name != "lib").collect()
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

fn layer_of(file: &str) -> &str {
    file.split('/').next().unwrap()
}

/// Whether the file declares an item of this name for others.
fn declares(code: &str, name: &str) -> bool {
    code.lines().filter(|line| line.starts_with("pub")).any(|line| {
        let is_keyword = |word| ["struct", "enum", "trait", "type", "fn", "const", "static"].contains(&word);
        words(line).windows(2).any(|pair| is_keyword(pair[0]) && pair[1] == name)
    })
}

/// The files that declare what `file` names after `crate::` or `super::`.
fn uses<'s>(file: &str, sources: &'s BTreeMap<String, String>) -> BTreeSet<&'s str> {
    let mut used = BTreeSet::new();
    for prefix in ["crate::", "super::"] {
        for rest in sources[file].split(prefix).skip(1) {
            let end = rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap();
            let names =
                words(if rest[end..].starts_with('{') { rest.split('}').next().unwrap() } else { &rest[..end] });
            let layer = if prefix == "super::" {
                Some(layer_of(file))
            } else {
                Some(names[0]).filter(|it| LAYERS.contains(it))
            };
            for (other, code) in sources.iter().filter(|(other, _)| *other != file) {
                let is_in_reach = layer.map_or(layer_of(other) != "simulation", |layer| layer_of(other) == layer);
                let is_named = |name: &&str| declares(code, name) || other.split('/').nth(1) == Some(name);
                if is_in_reach && names.iter().any(is_named) {
                    used.insert(other.as_str());
                }
            }
        }
    }
    used
}

#[test]
fn no_layer_uses_a_later_one() {
    let sources = sources();
    let position = |file: &str| LAYERS.iter().position(|layer| *layer == layer_of(file)).expect(file);
    assert!(
        uses("task/bolt", &sources).is_superset(&["error", "data/tuple", "protocol/pace", "task/component"].into())
    );
    for file in sources.keys() {
        for used in uses(file, &sources) {
            assert!(position(used) <= position(file), "{file} uses {used}, which is in a later layer");
        }
    }
}

#[test]
fn no_files_form_a_cycle() {
    let sources = sources();
    let mut left: BTreeMap<_, _> = sources.keys().map(|file| (file.as_str(), uses(file, &sources))).collect();
    loop {
        let is_used = |file: &str| left.values().any(|uses| uses.contains(file));
        let is_outside = |file: &&str| !is_used(file) || left[file].iter().all(|used| !left.contains_key(used));
        let Some(file) = left.keys().copied().find(is_outside) else { break };
        left.remove(file);
    }
    assert!(left.is_empty(), "these files use one another: {:?}", left.keys());
}

#[test]
fn the_protocol_has_no_thread_socket_or_clock() {
    for (file, code) in sources().iter().filter(|(file, _)| layer_of(file) == "protocol") {
        for forbidden in ["::now(", ".elapsed()", "thread", "std::net", "std::io", "std::fs", "mpsc", "parking_lot"] {
            assert!(!code.contains(forbidden), "{file} has `{forbidden}`");
        }
    }
}
