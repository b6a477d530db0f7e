use std::collections::BTreeMap;

use tuplewire_tests::{assert_mentions, sorted};

use crate::program::{Program, start};

fn count(workers: usize, texts: &[&[u8]]) -> (Program, tempfile::TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let files = texts.iter().enumerate().map(|(index, text)| {
        let path = directory.path().join(format!("text-{index}"));
        std::fs::write(&path, text).map(|()| path.display().to_string()).unwrap()
    });
    (start(env!("CARGO_BIN_EXE_word_count"), files.chain([format!("--workers={workers}")])), directory)
}

#[test]
fn counts_equal_a_sequential_count_on_any_number_of_workers() {
    let long_line = "long line ".repeat(9000);
    let texts = ["b a\r\nb\r\n\r\n", "", "中的 小\u{3000}溪\t中的\x0bÉ é", "x", " \n", &long_line];
    let mut counts = BTreeMap::<_, i64>::new();
    let words =
        texts.iter().flat_map(|text| text.split([' ', '\t', '\n', '\r', '\x0b'])).filter(|word| !word.is_empty());
    words.for_each(|word| *counts.entry(word).or_default() -= 1);
    let lines = sorted(counts.into_iter().map(|(word, count)| (count, word)))
        .into_iter()
        .map(|(count, word)| format!("{}\t{word}\n", -count));
    let expected: String = lines.collect();
    for workers in [1, 2, 5] {
        let (mut program, _files) = count(workers, &texts.map(str::as_bytes));
        assert_eq!(program.succeeds(), expected);
        assert_mentions(program.stderr(), ["18009 word tuples"]);
        assert_eq!(program.stderr().contains(" 0 bytes between workers"), workers == 1);
    }
}

#[test]
fn without_a_file_it_counts_the_sample() {
    assert!(count(2, &[]).0.succeeds().starts_with("8\tthe\n5\ta\n"));
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let (mut program, _files) = count(2, &[b"fine", b"fine too\nnot \xff fine"]);
    assert_mentions(program.fails(), ["text-1 is not UTF-8 at byte 13"]);
    assert_eq!(program.stdout(), "");
    assert_mentions(start(env!("CARGO_BIN_EXE_word_count"), ["no-such-file"]).fails(), ["cannot read no-such-file"]);
}
