//! Takes `Debug` text apart as it is written, keeping only the groups that are open.
//!
//! A group is what stands in brackets, and its items are separated by commas. Any text is accepted.

use std::collections::BTreeMap;
use std::fmt::{self, Debug, Write};

use tuplewire_core::internal::ensure_stack;

use super::skipped::Skipped;
use crate::proof::digest::{hash_text, mix};

/// Brackets deeper than this are plain text.
const DEEPEST: usize = 1024;

/// The most bytes that are kept of a word, and of an item's text.
const EXCERPT: usize = 80;

/// A field or a numbered member of a named type, as a hash of both names.
pub type Member = u64;

pub type SkippedMembers = BTreeMap<Member, Skipped>;

/// An open group, and its current item.
#[derive(Default)]
pub struct Group {
    bracket: char,
    /// The name before the bracket.
    pub owner: String,
    /// The position of the item.
    pub index: usize,
    /// What the item that holds the group had when it opened.
    outer: Location,
    pub item: Item,
}

#[derive(Default)]
pub struct Item {
    pub location: Location,
    /// The name of a field, or the start of a map's key.
    pub label: Option<String>,
    /// Set if the item is itself a member, and is not merely inside one.
    pub member: Option<Member>,
    /// A hash of its own text, and one that takes in its groups too.
    pub own: u64,
    whole: u64,
    /// A hash of the name before its group.
    pub head: u64,
    pub excerpt: String,
    /// Whether it shows a digit other than zero or some text, or is in a collection.
    pub has_content: bool,
    word: String,
    last_word: String,
}

/// Where an item is in the value.
#[derive(Clone, Copy, Default)]
pub struct Location {
    /// A hash of the fields, positions and keys that lead to it.
    pub path_hash: u64,
    /// The member that it is counted under.
    pub place: Member,
    pub skipped: Option<Skipped>,
}

impl Group {
    /// Whether it holds the fields of a struct, given that its item is a member.
    pub fn has_names(&self) -> bool {
        self.bracket == '{'
    }

    /// The current item as `Type.field`, given that it is a member.
    pub fn member_name(&self) -> String {
        let field = self.item.label.clone().unwrap_or_else(|| self.index.to_string());
        format!("{}.{field}", self.owner)
    }

    /// The step from the item that holds the group to the current one.
    pub fn step(&self) -> String {
        match (self.bracket, &self.item.label) {
            ('{', Some(field)) if self.item.member.is_some() => format!(".{field}"),
            ('{', Some(key)) => format!("[{key}]"),
            ('(', _) if self.index == 0 && !self.owner.is_empty() => String::new(),
            ('(', _) => format!(".{}", self.index),
            _ => format!("[{}]", self.index),
        }
    }

    fn start_item(&mut self, skipped: &SkippedMembers) {
        self.item = Item { location: self.outer, has_content: self.bracket != '(', ..Item::default() };
        // Braces hold fields, a map or a set, and none of these goes by position.
        let position = if self.bracket == '{' { 0 } else { self.index as u64 };
        self.item.location.path_hash = mix(self.outer.path_hash, position);
        if self.bracket == '(' && !self.owner.is_empty() && self.owner != "Some" {
            self.become_member(self.index as u64, skipped);
        }
    }

    /// Takes all of the item so far as a field's name or a map's key.
    fn end_label(&mut self, skipped: &SkippedMembers) {
        let mut label = std::mem::take(&mut self.item.excerpt);
        label.pop();
        self.item.location.path_hash = mix(self.outer.path_hash, self.item.whole);
        let is_name = label.starts_with(|c: char| c.is_alphabetic() || c == '_') && label.chars().all(is_in_word);
        if is_name && !self.owner.is_empty() {
            self.item.has_content = false;
            self.become_member(hash_text(&label), skipped);
        }
        self.item.label = Some(label);
    }

    fn become_member(&mut self, name: u64, skipped: &SkippedMembers) {
        let member = mix(hash_text(&self.owner), name);
        self.item.member = Some(member);
        // All that is inside a skipped field is counted under that field.
        match (self.outer.skipped, skipped.get(&member)) {
            (Some(Skipped::Surely), _) | (Some(Skipped::Perhaps), None) => {}
            (_, own) => {
                self.item.location.place = member;
                self.item.location.skipped = own.copied();
            }
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '#'
}

impl Item {
    fn add(&mut self, word: u64) {
        self.own = mix(self.own, word);
        self.whole = mix(self.whole, word);
    }

    fn show(&mut self, character: char) {
        if self.excerpt.len() < EXCERPT {
            self.excerpt.push(character);
        }
    }

    fn add_character(&mut self, character: char) {
        self.add(character.into());
        self.show(character);
    }

    fn add_to_word(&mut self, character: char) {
        if self.word.len() >= EXCERPT {
            self.end_word();
        }
        self.word.push(character);
        self.show(character);
    }

    fn end_word(&mut self) {
        if self.word.is_empty() {
            return;
        }
        let is_number = self.word.starts_with(|c: char| c.is_ascii_digit());
        // A capacity is no part of a value, and never travels.
        if !(is_number && (self.last_word == "cap" || self.last_word.ends_with("capacity"))) {
            self.add(hash_text(&self.word));
            self.has_content |= is_number && self.word.contains(|c| ('1'..='9').contains(&c));
        }
        std::mem::swap(&mut self.word, &mut self.last_word);
        self.word.clear();
    }
}

/// Calls `on_item` at the end of each item, with the open groups. The first group stands for the whole text.
pub fn scan(value: &dyn Debug, skipped: &SkippedMembers, on_item: &mut dyn FnMut(&[Group])) -> fmt::Result {
    scan_until(value, skipped, usize::MAX, on_item).map(|_| ())
}

/// As [`scan`], but it stops in a skipped field whose text passes `longest_skipped` bytes, and gives its name.
pub fn scan_until(
    value: &dyn Debug,
    skipped: &SkippedMembers,
    longest_skipped: usize,
    on_item: &mut dyn FnMut(&[Group]),
) -> Result<Option<String>, fmt::Error> {
    let mut scanner = Scanner {
        groups: vec![Group::default()],
        skipped,
        on_item,
        skipped_length: 0,
        longest_skipped,
        quote: None,
        is_escaped: false,
        recent: [' '; 2],
    };
    if let Err(error) = write!(scanner, "{value:?}") {
        let field = scanner.groups.iter().find(|group| group.item.location.skipped == Some(Skipped::Surely));
        return field.map(|group| Some(group.member_name())).ok_or(error);
    }
    while scanner.groups.len() > 1 {
        scanner.close(' ');
    }
    scanner.end_item();
    Ok(None)
}

struct Scanner<'a> {
    groups: Vec<Group>,
    skipped: &'a SkippedMembers,
    on_item: &'a mut dyn FnMut(&[Group]),
    /// The text so far of the skipped field that is being written.
    skipped_length: usize,
    longest_skipped: usize,
    quote: Option<char>,
    is_escaped: bool,
    /// The last two characters, the latest first.
    recent: [char; 2],
}

impl Write for Scanner<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        ensure_stack(0).map_err(|_| fmt::Error)?;
        for character in text.chars() {
            match self.quote {
                Some(quote) => self.quoted(character, quote),
                None => self.unquoted(character),
            }
            self.recent = [character, self.recent[0]];
            let is_skipped = self.group().item.location.skipped == Some(Skipped::Surely);
            self.skipped_length = if is_skipped { self.skipped_length + 1 } else { 0 };
            if self.skipped_length > self.longest_skipped {
                return Err(fmt::Error);
            }
        }
        Ok(())
    }
}

impl Scanner<'_> {
    fn group(&mut self) -> &mut Group {
        self.groups.last_mut().expect("the first group is never closed")
    }

    fn quoted(&mut self, character: char, quote: char) {
        let is_end = character == quote && !self.is_escaped;
        self.is_escaped = character == '\\' && !self.is_escaped;
        if is_end {
            self.quote = None;
        }
        let item = &mut self.group().item;
        item.has_content |= !is_end;
        item.add_character(character);
    }

    fn unquoted(&mut self, character: char) {
        if is_in_word(character) {
            return self.group().item.add_to_word(character);
        }
        let [previous, _] = self.recent;
        let skipped = self.skipped;
        let depth = self.groups.len() - 1;
        let group = self.group();
        group.item.end_word();
        match character {
            '(' | '[' | '{' if depth < DEEPEST => self.open(character),
            ')' | ']' | '}' if depth > 0 => self.close(character),
            ',' if depth > 0 => {
                self.end_item();
                let group = self.group();
                group.index += 1;
                group.start_item(skipped);
            }
            ' ' if previous == ':' && group.bracket == '{' && group.item.label.is_none() => group.end_label(skipped),
            ' ' | '\n' if group.item.excerpt.is_empty() => {}
            ' ' | '\n' => group.item.show(' '),
            _ => {
                group.item.add_character(character);
                if character == '"' || (character == '\'' && !is_in_word(previous)) {
                    self.quote = Some(character);
                }
            }
        }
    }

    fn open(&mut self, bracket: char) {
        let is_named = match (bracket, self.recent) {
            ('[', _) => false,
            ('{', [' ', before]) => is_in_word(before),
            (_, [previous, _]) => is_in_word(previous),
        };
        let holder = &mut self.group().item;
        let owner = if is_named { holder.last_word.clone() } else { String::new() };
        if owner != "Some" {
            holder.head = hash_text(&owner);
        }
        holder.add_character(bracket);
        let mut group = Group { bracket, owner, outer: holder.location, ..Group::default() };
        group.start_item(self.skipped);
        self.groups.push(group);
    }

    fn close(&mut self, bracket: char) {
        self.end_item();
        let group = self.groups.pop().expect("a group is open");
        let holder = &mut self.group().item;
        if !group.owner.is_empty() {
            holder.show('.');
            holder.show('.');
        }
        holder.add(group.index as u64);
        holder.add_character(bracket);
    }

    fn end_item(&mut self) {
        self.group().item.end_word();
        // Empty brackets have no item.
        if self.group().item.own == 0 {
            return;
        }
        (self.on_item)(&self.groups);
        if let [.., holder, group] = &mut self.groups[..] {
            let item = &group.item;
            holder.item.whole = holder.item.whole.wrapping_add(mix(item.location.path_hash, item.whole));
            // The fields of a named type stay out of messages, since a skipped one may be a secret.
            if group.owner.is_empty() && holder.item.excerpt.len() < EXCERPT {
                let separator = if group.index == 0 { "" } else { ", " };
                let _ = write!(holder.item.excerpt, "{separator}{}", item.excerpt.trim_end());
            }
        }
    }
}
