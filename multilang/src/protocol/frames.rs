//! A message is JSON, followed by a line that says `end`.

use std::io::{self, Read};

use tuplewire_json::internal::excerpt;

pub(crate) const END: &str = "\nend\n";

const READ_BYTES: usize = 64 << 10;

pub(crate) struct Frames {
    bytes: Vec<u8>,
    /// Where the next message starts, where its last line does, and how far that has been searched.
    start: usize,
    line: usize,
    searched: usize,
    pub max_bytes: usize,
    scratch: Box<[u8]>,
}

impl Frames {
    pub fn new(max_bytes: usize) -> Self {
        Self { bytes: Vec::new(), start: 0, line: 0, searched: 0, max_bytes, scratch: vec![0; READ_BYTES].into() }
    }

    /// Reads once. Returns false at the end of the input.
    pub fn fill(&mut self, mut input: impl Read) -> io::Result<bool> {
        let count = input.read(&mut self.scratch)?;
        self.bytes.drain(..self.start);
        (self.start, self.line, self.searched) = (0, self.line - self.start, self.searched - self.start);
        self.bytes.extend_from_slice(&self.scratch[..count]);
        Ok(count > 0)
    }

    /// The next message that has been read whole. The error says what is wrong with it.
    pub fn take(&mut self) -> Result<Option<String>, String> {
        while let Some(length) = memchr::memchr(b'\n', &self.bytes[self.searched..]) {
            self.searched += length + 1;
            let line = std::mem::replace(&mut self.line, self.searched);
            if self.bytes[line..self.line].trim_ascii_end() == b"end" {
                let message = &self.bytes[std::mem::replace(&mut self.start, self.line)..line];
                self.check(message)?;
                if message.trim_ascii().is_empty() {
                    return Err("an `end` without a message before it".to_owned());
                }
                return String::from_utf8(message.to_vec())
                    .map(Some)
                    .map_err(|_| "a message that is not UTF-8".to_owned());
            }
        }
        self.searched = self.bytes.len();
        self.check(&self.bytes[self.start..]).map(|()| None)
    }

    /// Text that cannot be a message is refused before its end, which may never come.
    fn check(&self, message: &[u8]) -> Result<(), String> {
        if message.len() > self.max_bytes {
            return Err(format!(
                "a message of more than {} bytes; send less, or raise `Limits::max_size`",
                self.max_bytes
            ));
        }
        // Only its start is looked at, since this runs after every read.
        let start = message[..message.len().min(1000)].trim_ascii_start();
        match start.first() {
            None | Some(b'{' | b'[') => Ok(()),
            Some(_) => Err(format!(
                "{}, which is no message; print to standard error instead",
                excerpt(String::from_utf8_lossy(start).lines().next().unwrap_or_default())
            )),
        }
    }

    /// Whether a message has been begun.
    pub fn is_in_message(&self) -> bool {
        !self.bytes[self.start..].trim_ascii().is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, step: usize) -> Result<Vec<String>, String> {
        let mut frames = Frames::new(100);
        let mut messages = Vec::new();
        for piece in text.as_bytes().chunks(step) {
            frames.fill(piece).unwrap();
            while let Some(message) = frames.take()? {
                messages.push(message.split_whitespace().collect());
            }
        }
        Ok(messages)
    }

    #[test]
    fn line_ends_empty_lines_and_cuts_change_nothing() {
        let text = "{\"end\":\n\"é\"}\nend\n\n[1]\nend\n";
        for text in [text.to_owned(), text.replace('\n', "\r\n"), text.replace('\n', " \n\n")] {
            for step in 1..text.len() {
                assert_eq!(read(&text, step).unwrap(), ["{\"end\":\"é\"}", "[1]"]);
            }
        }
    }

    #[test]
    fn an_end_without_a_message_is_refused_wherever_the_reads_cut_it() {
        for step in 1..20 {
            assert!(read("[1]\nend\n\nend\r\n", step).is_err(), "{step}");
        }
    }

    #[test]
    fn garbage_and_a_long_message_are_refused_before_they_end() {
        assert!(read("\nhello", 100).unwrap_err().contains("\"hello\", which is no message"));
        assert!(read(&"[".repeat(101), 7).unwrap_err().contains("more than 100 bytes"));
        assert!(read(&"\n".repeat(101), 7).unwrap_err().contains("more than 100 bytes"));
    }
}
