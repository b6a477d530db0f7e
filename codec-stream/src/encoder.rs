//! Turns values into the bytes of blocks.

use std::collections::HashSet;

use tuplewire_core::internal::{Header, Outgoing, RecentType, Texts};
use tuplewire_core::{Codec, Registry, Result};

use crate::Compression;
use crate::block::{Head, kind, next_number};
use crate::records::Packer;

pub struct Encoder {
    registry: Registry,
    records: Packer,
    /// If it matches a type, `records` has selected the header of that.
    recent: RecentType,
    /// Whether it has written an unread value that came without its schema. A later record may bring that schema.
    has_undescribed: bool,
    pub blocks: Blocks,
}

/// The blocks that one writer has ended.
#[derive(Default)]
pub struct Blocks {
    pub compression: Compression,
    /// The bytes of those that are still to be sent.
    pub output: Vec<u8>,
    described: HashSet<Header>,
    next_number: u32,
    /// Whether the last block says that more follows.
    is_open: bool,
}

impl Encoder {
    pub fn new(registry: &Registry) -> Self {
        Self {
            registry: registry.clone(),
            records: Packer::default(),
            recent: RecentType::default(),
            has_undescribed: false,
            blocks: Blocks::default(),
        }
    }

    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Adds a record to the block that is being filled, or nothing if it fails.
    #[inline(always)]
    pub fn push<T: Codec + ?Sized>(&mut self, value: &T) -> Result<()> {
        if !self.recent.is::<T>() {
            return self.push_another_type(value);
        }
        self.records.push(
            #[inline(always)]
            |body| RecentType::write(&self.registry, value, body),
        )
    }

    #[inline(never)]
    fn push_another_type<T: Codec + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.recent = RecentType::default();
        let outgoing = Outgoing::new(&self.registry, value)?;
        let header = outgoing.header();
        let is_listed = self.records.select(header);
        if !is_listed || self.has_undescribed {
            match outgoing.text()? {
                Some(text) => self.blocks.describe(header, &text),
                None => self.has_undescribed = true,
            }
        }
        if !is_listed {
            self.records.list(header);
        }
        match self.records.push(|body| outgoing.write(body))? {
            Some(texts) => self.blocks.describe_all(texts),
            None => self.recent = RecentType::of::<T>(&self.registry),
        }
        Ok(())
    }

    /// As [`push`](Self::push), for a body whose schemas the caller has described.
    pub fn push_body(&mut self, header: Header, body: &[u8]) -> Result<()> {
        self.recent = RecentType::default();
        if !self.records.select(header) {
            self.records.list(header);
        }
        self.records.push(|content| {
            content.extend_from_slice(body);
            Ok(())
        })
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.records.is_full()
    }

    /// Ends the block that is being filled. Unless `more_follows`, the stream may end after it.
    pub fn end_block(&mut self, more_follows: bool) {
        let is_first = self.blocks.next_number == 0;
        if !self.records.content().is_empty() || is_first || self.blocks.is_open != more_follows {
            self.blocks.add(kind::RECORDS, self.records.content(), more_follows);
            self.records.clear();
            self.recent = RecentType::default();
        }
    }
}

impl Blocks {
    /// Adds a block with the text of a schema, unless the stream has it.
    pub fn describe(&mut self, header: Header, text: &str) {
        if self.described.insert(header) {
            self.add(kind::SCHEMA, &[&header.to_bytes(), text.as_bytes()].concat(), true);
        }
    }

    #[inline(never)]
    fn describe_all(&mut self, texts: Texts) {
        for (header, text) in texts {
            self.describe(header, &text);
        }
    }

    fn add(&mut self, kind: u8, content: &[u8], more_follows: bool) {
        let mut head = Head::new(kind, self.next_number, more_follows);
        head.content_length = content.len() as u32;
        match self.compression.compress(content) {
            Some((compression, compressed)) => {
                head.compression = compression;
                head.write(&compressed, &mut self.output);
            }
            None => head.write(content, &mut self.output),
        }
        self.next_number = next_number(self.next_number);
        self.is_open = more_follows;
    }
}
