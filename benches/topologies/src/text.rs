//! Text whose words are as frequent as Zipf's law says, and the shorter the more frequent.

use std::path::{Path, PathBuf};

const VOCABULARY: usize = 50_000;

/// Writes one file for each of two readers. Returns them, and the number of words.
pub fn write(directory: &Path, megabytes: usize) -> std::io::Result<(Vec<PathBuf>, u64)> {
    let random = &mut fastrand::Rng::with_seed(1);
    let vocabulary: Vec<_> =
        (1..=VOCABULARY).map(|rank| harness::letters(random, 2..=4 + rank.ilog2() as usize / 2)).collect();
    let (files, mut words) = (vec![directory.join("a.txt"), directory.join("b.txt")], 0);
    for file in &files {
        let mut text = String::new();
        while text.len() < megabytes * 500_000 {
            for left in (0..random.u8(6..=18)).rev() {
                text += &vocabulary[(VOCABULARY as f64).powf(random.f64()) as usize - 1];
                text.push(if left == 0 { '\n' } else { ' ' });
                words += 1;
            }
        }
        std::fs::write(file, text)?;
    }
    Ok((files, words))
}
