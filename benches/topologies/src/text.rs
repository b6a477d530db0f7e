//! The text whose words are counted.

use std::io;
use std::path::{Path, PathBuf};

/// Writes the two halves of the text, one for each of two readers. Returns them, and the number of words.
pub fn halves(text: &Path, directory: &Path) -> io::Result<(Vec<PathBuf>, u64)> {
    // Rust's white space lacks the vertical tab, which that of `tr` has.
    let text = String::from_utf8_lossy(&std::fs::read(text)?).replace('\x0b', " ");
    let middle = text[..text.floor_char_boundary(text.len() / 2)].rfind('\n').map_or(0, |end| end + 1);
    let files = vec![directory.join("a.txt"), directory.join("b.txt")];
    std::fs::write(&files[0], &text[..middle])?;
    std::fs::write(&files[1], &text[middle..])?;
    Ok((files, text.split_ascii_whitespace().count() as u64))
}
