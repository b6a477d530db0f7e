//! The fields that each struct and variant in a value tells serde.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::failure::Failure;
use crate::proof::path::KeyText;
use crate::walk::{Head, Kind, Label, Leaf, Node, Observer, Parts};

/// A type whose fields come and go has many layouts, or many keys. Further ones are not kept.
const MOST_LAYOUTS: usize = 4096;

/// The structs that serde itself writes for the standard library. Their `Debug` is written by hand.
const STANDARD_STRUCTS: [&str; 6] = ["Duration", "SystemTime", "Range", "RangeFrom", "RangeInclusive", "RangeTo"];

#[derive(Default)]
pub struct SerdeFields {
    pub layouts: BTreeSet<Layout>,
    /// The Rust types whose own `Serialize` ran.
    pub rust_names: BTreeSet<&'static str>,
    /// The Rust types with a `flatten` field, which tell serde that they are maps.
    pub flat_rust_names: BTreeSet<&'static str>,
    /// The [`letters`] of their keys.
    pub flat_keys: BTreeSet<String>,
    /// Whether serde reads some of the value from its buffer, and so may take another variant.
    pub is_buffered: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Layout {
    /// Serde's name for the struct or the variant.
    pub name: &'static str,
    /// In their order. The members of a tuple struct have empty names.
    pub fields: Vec<&'static str>,
    /// Whether its type can have a `#[serde(skip)]` field.
    pub can_skip: bool,
}

impl SerdeFields {
    pub fn of<T: Serialize>(value: &Node<'_, T>, is_buffered: bool) -> Self {
        let mut serde_fields = Self { is_buffered, ..Self::default() };
        // The value has been walked whole before.
        let _ = serde_fields.gather(value);
        serde_fields
    }

    fn gather<T: Serialize + ?Sized>(&mut self, value: &Node<'_, T>) -> Result<(), Failure> {
        self.rust_names.insert(std::any::type_name::<T>());
        value.walk(self)
    }

    fn add(&mut self, layout: Option<Layout>) {
        if self.layouts.len() < MOST_LAYOUTS {
            self.layouts.extend(layout);
        }
    }
}

/// A name without what `rename_all` changes.
pub fn letters(name: &str) -> impl Iterator<Item = char> {
    name.trim_start_matches("r#").chars().filter(|c| !['_', '-'].contains(c)).map(|c| c.to_ascii_lowercase())
}

fn layout_without_fields(label: Label, has_fields: bool) -> Option<Layout> {
    match label {
        Label::Plain(_) => None,
        Label::Struct(name) | Label::Variant(.., name) => {
            Some(Layout { name, fields: Vec::new(), can_skip: has_fields && !STANDARD_STRUCTS.contains(&name) })
        }
    }
}

impl<'a> Observer for &'a mut SerdeFields {
    type Outcome = ();
    type Parts = Gathering<'a>;

    fn leaf(self, leaf: Leaf<'_>) {
        if let Leaf::Empty(label) = leaf {
            self.add(layout_without_fields(label, false));
        }
    }

    fn open(self, head: Head) -> Result<Gathering<'a>, Failure> {
        let is_flat = head.kind == Kind::Map && !head.has_length;
        if is_flat {
            self.flat_rust_names.insert(head.rust_name);
        }
        Ok(Gathering {
            serde_fields: self,
            is_flat,
            layout: layout_without_fields(head.label, head.kind == Kind::Fields),
        })
    }
}

pub struct Gathering<'a> {
    serde_fields: &'a mut SerdeFields,
    is_flat: bool,
    layout: Option<Layout>,
}

impl Parts for Gathering<'_> {
    type Outcome = ();

    fn part<T: Serialize + ?Sized>(&mut self, name: &'static str, part: Node<'_, T>) -> Result<(), Failure> {
        if let Some(layout) = &mut self.layout {
            layout.fields.push(name);
        }
        self.serde_fields.gather(&part)
    }

    fn key<T: Serialize + ?Sized>(&mut self, key: Node<'_, T>) -> Result<(), Failure> {
        if self.is_flat && self.serde_fields.flat_keys.len() < MOST_LAYOUTS {
            self.serde_fields.flat_keys.extend(key.walk(KeyText)?.map(|key| letters(&key).collect()));
        }
        self.serde_fields.gather(&key)
    }

    fn omitted(&mut self, name: &'static str) -> Result<(), Failure> {
        if let Some(layout) = &mut self.layout {
            layout.fields.push(name);
        }
        Ok(())
    }

    fn close(self) {
        self.serde_fields.add(self.layout);
    }
}
