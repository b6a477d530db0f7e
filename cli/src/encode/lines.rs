//! The lines of a text file, as editors and shells save one.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

pub enum Fault {
    Io(io::Error),
    Text(String),
}

pub struct Lines<R> {
    source: BufReader<DecodeReaderBytes<BufReader<R>, Vec<u8>>>,
    /// Its decoder puts U+FFFD in place of a broken character, and does not say so.
    is_utf16: bool,
    longest: usize,
    line: Vec<u8>,
    number: u64,
    /// An LF that follows it ends no further line.
    has_ended_in_cr: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R, longest: usize) -> io::Result<Self> {
        let mut source = BufReader::new(source);
        let is_utf16 = matches!(source.fill_buf()?, [0xfe | 0xff, ..]);
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Ok(Self {
            source: BufReader::with_capacity(64 << 10, source),
            is_utf16,
            longest,
            line: Vec::new(),
            number: 0,
            has_ended_in_cr: false,
        })
    }

    /// That of the last line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The next line that is not blank.
    pub fn next(&mut self) -> Result<Option<&str>, Fault> {
        while self.read_line()? {
            // Files that were joined have a byte order mark where each began.
            let start = if self.line.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            if !self.line[start..].trim_ascii().is_empty() {
                let not_text = |_| Fault::Text("it is not UTF-8; save the file as UTF-8".to_owned());
                let line = str::from_utf8(&self.line[start..]).map_err(not_text)?;
                if self.is_utf16 && line.contains(char::REPLACEMENT_CHARACTER) {
                    let why = "it has a broken UTF-16 character; mend that, or write `\\ufffd` if you mean U+FFFD";
                    return Err(Fault::Text(why.to_owned()));
                }
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    /// It is false at the end.
    fn read_line(&mut self) -> Result<bool, Fault> {
        self.line.clear();
        self.number += 1;
        if self.has_ended_in_cr && self.source.fill_buf().map_err(Fault::Io)?.starts_with(b"\n") {
            self.source.consume(1);
        }
        loop {
            let available = self.source.fill_buf().map_err(Fault::Io)?;
            if available.is_empty() {
                return Ok(!self.line.is_empty());
            }
            let end = available.iter().position(|byte| matches!(byte, b'\n' | b'\r' | 0));
            let length = end.unwrap_or(available.len());
            let ending = end.map(|end| available[end]);
            if self.line.len() + length > self.longest {
                return Err(Fault::Text(
                    "it is longer than any value within the limits; raise `--max-size`".to_owned(),
                ));
            }
            self.line.extend_from_slice(&available[..length]);
            self.source.consume(length + usize::from(ending.is_some()));
            self.has_ended_in_cr = ending == Some(b'\r');
            match ending {
                Some(0) => {
                    return Err(Fault::Text(
                        "it has a zero byte, so it is not JSON in UTF-8; save the file as UTF-8".to_owned(),
                    ));
                }
                Some(_) => return Ok(true),
                None => {}
            }
        }
    }
}
