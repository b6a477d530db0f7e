//! Programs that need a manifest of their own: another edition, other features, or clippy.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Runs clippy on `tests/programs/{program}.rs` as a library, and returns its warnings and errors, one to a line.
fn complaints(program: &str, edition: &str, features: &[&str]) -> Vec<String> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let workspace = here.parent().unwrap();
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs");
    let package = scratch.join(format!("{program}_{edition}"));
    let source = here.join(format!("tests/programs/{program}.rs"));
    let manifest = format!(
        "[package]\nname = '{program}_{edition}'\nedition = '{edition}'\n\
         [lib]\npath = {source:?}\n\
         [dependencies]\ntuplewire = {{ path = {workspace:?}, default-features = false, features = {features:?} }}\n\
         [workspace]\n"
    );
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(workspace.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let output = Command::new(env!("CARGO"))
        .args(["clippy", "--offline", "--quiet", "--color=never", "--message-format=short"])
        .env("CARGO_TARGET_DIR", scratch.join("target"))
        .current_dir(package)
        .output()
        .unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    let lines: Vec<_> =
        text.lines().filter(|line| line.contains(&format!("{program}.rs:"))).map(String::from).collect();
    assert!(output.status.success() || !lines.is_empty(), "{text}");
    lines
}

#[test]
fn the_output_passes_every_lint_in_every_edition() {
    for edition in ["2018", "2021", "2024"] {
        let complaints = complaints("strict_lints", edition, &[]);
        assert!(complaints.is_empty(), "in edition {edition}:\n{}", complaints.join("\n"));
    }
}

#[test]
fn names_that_became_keywords_stay_names_in_an_older_edition() {
    for edition in ["2015", "2021"] {
        assert_eq!(complaints("old_keywords", edition, &[]), [""; 0]);
    }
}

#[test]
fn serde_without_the_fallback_is_one_error_that_names_the_field_and_the_feature() {
    let errors = complaints("fallback_off", "2024", &[]);
    let [error] = &errors[..] else { panic!("{errors:#?}") };
    assert!(error.contains("`Person.age`") && error.contains("feature `fallback`"), "{error}");
    assert_eq!(complaints("fallback_off", "2024", &["fallback"]), [""; 0]);
}
