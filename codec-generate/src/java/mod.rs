//! A Java package: a record, a sealed interface or an enum for each type, its codec, and `CodecLock`.

mod builtins;
mod codec;
mod collections;
mod declaration;
mod index;
mod package;
mod source;
mod values;

use std::collections::BTreeMap;

use self::package::{KEYWORDS, Package};
use crate::Selection;
use crate::names::words;

/// How to generate.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The package, such as `com.example.shop`.
    pub package: &'a str,
    /// Whether a time that `java.time` cannot always hold becomes a record of its fields.
    pub exact_times: bool,
}

/// The text of each file of the package, by its name.
///
/// # Errors
/// If the package's name is none, or Java cannot declare one of the types.
pub fn files(selection: &Selection, options: Options<'_>) -> Result<BTreeMap<String, String>, String> {
    check_package(options.package)?;
    let package = Package::new(selection, options)?;
    let mut files = index::files(&package);
    for definition in package.declared() {
        files.push(declaration::file(&package, definition));
        files.push(codec::file(&package, definition));
    }
    Ok(files.into_iter().map(|(class, text)| (format!("{class}.java"), text)).collect())
}

fn check_package(name: &str) -> Result<(), String> {
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && words(KEYWORDS).all(|keyword| keyword != part)
    };
    if !name.split('.').all(is_identifier) {
        return Err(format!("{name:?} is no name for a Java package; write one like `com.example.shop`"));
    }
    match name.split('.').next() {
        Some(root @ ("java" | "tuplewire")) => {
            Err(format!("the packages under `{root}` are not yours; choose another"))
        }
        _ => Ok(()),
    }
}
