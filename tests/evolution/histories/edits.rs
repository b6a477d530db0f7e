//! What people do to their types between two releases.
//!
//! Left out are only the edits whose source code equals that of another edit with another meaning, such as removing a
//! field and adding a new one of its name in one release.

use fastrand::Rng;

use super::model::{Field, Filled, Identity, Kind, Label, Model, Record, TYPES, Type};

/// So few that removed names soon come back.
const MEMBER_NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
const TYPE_NAMES: [[&str; 3]; TYPES] = [["A", "A2", "A3"], ["B", "B2", "B3"], ["C", "C2", "C3"]];
const MAX_MEMBERS: usize = 4;

pub struct Editor {
    pub random: Rng,
    last_identity: Identity,
    /// Whether the last release changed which unnamed fields there are.
    pub moved_positions: bool,
    /// Whether it gave a default to a field that was there without one.
    pub gained_default: bool,
}

impl Editor {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), last_identity: 0, moved_positions: false, gained_default: false }
    }

    pub fn first(&mut self) -> Model {
        let mut types = Vec::new();
        for (index, names) in TYPE_NAMES.iter().enumerate() {
            let is_enum = self.random.usize(..TYPES) < index;
            let records =
                MEMBER_NAMES[..if is_enum { 3 } else { 1 }].iter().map(|name| self.record(name, index)).collect();
            types.push(Type { label: self.label(names[0]), is_enum, records });
        }
        Model(types)
    }

    pub fn next(&mut self, released: &Model) -> Model {
        let mut model = released.clone();
        self.moved_positions = false;
        self.gained_default = false;
        let certain = self.random.usize(..TYPES);
        for (index, own) in model.0.iter_mut().enumerate() {
            if index != certain && self.random.u8(..4) > 0 {
                continue;
            }
            match self.random.u8(..12) {
                0 => rename(&mut own.label, self.random.choice(TYPE_NAMES[index]).unwrap()),
                1..7 if own.is_enum => self.edit_variants(&mut own.records, index),
                _ => {
                    let position = self.random.usize(..own.records.len());
                    self.edit_fields(&mut own.records[position], index);
                }
            }
        }
        model
    }

    fn label(&mut self, name: &'static str) -> Label {
        self.last_identity += 1;
        Label { identity: self.last_identity, name, aliases: Vec::new() }
    }

    fn kind(&mut self, owner: usize, levels: usize) -> Kind {
        let choice = self.random.u8(..if levels == 0 { 6 } else { 12 });
        let mut inner = || Box::new(self.kind(owner, levels - 1));
        match choice {
            6..9 => Kind::Option(inner()),
            9 => Kind::List(inner()),
            10 => Kind::Set(inner()),
            11 => Kind::Map(inner(), inner()),
            3..6 if owner + 1 < TYPES => Kind::Named(self.random.usize(owner + 1..TYPES)),
            0 => Kind::U8,
            1 => Kind::Text,
            _ => Kind::U32,
        }
    }

    fn field(&mut self, name: &'static str, owner: usize) -> Field {
        let mut field = Field { label: self.label(name), kind: self.kind(owner, 1), default: None, is_skipped: false };
        if self.random.u8(..3) > 0 {
            self.choose_default(&mut field);
        }
        field
    }

    fn choose_default(&mut self, field: &mut Field) {
        field.default = (!field.kind.has_named()).then(|| Model(Vec::new()).generate(&field.kind, &mut self.random));
    }

    fn record(&mut self, name: &'static str, owner: usize) -> Record {
        let fields = MEMBER_NAMES[..self.random.usize(1..4)].iter().map(|name| self.field(name, owner)).collect();
        Record { label: self.label(name), fields, is_positional: self.random.u8(..4) == 0, is_other: false }
    }

    /// A name that no member has. The derive refuses it as another member's alias, so that alias goes.
    fn free_name(&mut self, labels: Vec<&mut Label>) -> &'static str {
        let free: Vec<_> = MEMBER_NAMES.into_iter().filter(|name| labels.iter().all(|it| it.name != *name)).collect();
        let name = self.random.choice(free).unwrap();
        for label in labels {
            label.aliases.retain(|alias| *alias != name);
        }
        name
    }

    fn edit_variants(&mut self, variants: &mut Vec<Record>, owner: usize) {
        let chosen = self.random.usize(..variants.len());
        match self.random.u8(..8) {
            0 | 1 if variants.len() > 1 => drop(variants.remove(chosen)),
            2 => variants[chosen].label.aliases.clear(),
            3 => self.random.shuffle(variants),
            edit => {
                let name = self.free_name(variants.iter_mut().map(|it| &mut it.label).collect());
                if edit == 4 || variants.len() == MAX_MEMBERS {
                    rename(&mut variants[chosen].label, name);
                } else if variants.iter().any(|variant| variant.is_other) || edit == 5 {
                    variants.insert(chosen, self.record(name, owner));
                } else {
                    variants.insert(chosen, Record { label: self.label(name), is_other: true, ..Record::default() });
                }
            }
        }
    }

    fn edit_fields(&mut self, record: &mut Record, owner: usize) {
        let Record { fields, is_positional, is_other, .. } = record;
        let chosen = self.random.usize(..fields.len().max(1));
        match self.random.u8(..16) {
            _ if *is_other => {}
            edit if fields.is_empty() || (edit < 4 && fields.len() < MAX_MEMBERS) => self.add(record, owner),
            4 => {
                self.gained_default |= fields[chosen].default.is_none();
                self.choose_default(&mut fields[chosen]);
            }
            5 => fields[chosen].default = None,
            6 | 7 => self.change_kind(&mut fields[chosen], owner),
            edit if *is_positional => {
                self.moved_positions = true;
                match edit % 3 {
                    0 if !fields[chosen].is_skipped && !fields[chosen..].iter().any(|it| it.is_skipped) => {
                        drop(fields.remove(chosen))
                    }
                    1 => self.toggle_skip(&mut fields[chosen]),
                    _ => {
                        let other = self.random.usize(..fields.len());
                        if fields[chosen].is_skipped != fields[other].is_skipped {
                            self.toggle_skip(&mut fields[chosen]);
                            self.toggle_skip(&mut fields[other]);
                        }
                    }
                }
            }
            8 | 9 => drop(fields.remove(chosen)),
            10 => self.toggle_skip(&mut fields[chosen]),
            11 => self.random.shuffle(fields),
            12 => fields[chosen].label.aliases.clear(),
            _ if fields[chosen].is_skipped => {}
            _ => {
                let name = self.free_name(fields.iter_mut().map(|it| &mut it.label).collect());
                rename(&mut fields[chosen].label, name);
            }
        }
    }

    fn add(&mut self, record: &mut Record, owner: usize) {
        let fields = &mut record.fields;
        let name = self.free_name(fields.iter_mut().map(|it| &mut it.label).collect());
        let mut position = self.random.usize(..=fields.len());
        // Before an unnamed field that has a default, a new one looks as if it had gone in behind it.
        if record.is_positional && fields.iter().rfind(|it| !it.is_skipped).is_none_or(|last| last.default.is_some()) {
            position = fields.len();
        }
        self.moved_positions |= record.is_positional;
        fields.insert(position, self.field(name, owner));
    }

    /// A field that is sent again is a new one: the messages in between lack it.
    fn toggle_skip(&mut self, field: &mut Field) {
        field.is_skipped = !field.is_skipped;
        field.label = self.label(field.label.name);
    }

    fn change_kind(&mut self, field: &mut Field, owner: usize) {
        field.kind = match self.random.u8(..6) {
            0 => self.kind(owner, 1),
            1 | 2 if !matches!(field.kind, Kind::Option(_)) => Kind::Option(Box::new(field.kind.clone())),
            _ => widened(&field.kind),
        };
        let default = field.default.take().filter(|_| !field.kind.has_named());
        field.default = default.and_then(|it| Model(Vec::new()).represent(&it, &field.kind, &mut Filled::new()));
    }
}

fn rename(label: &mut Label, name: &'static str) {
    label.aliases.push(std::mem::replace(&mut label.name, name));
    label.aliases.retain(|alias| *alias != name);
}

fn widened(kind: &Kind) -> Kind {
    let inner = |kind| Box::new(widened(kind));
    match kind {
        Kind::U8 => Kind::U32,
        Kind::U32 => Kind::U64,
        Kind::Option(item) => Kind::Option(inner(item)),
        Kind::List(item) => Kind::List(inner(item)),
        Kind::Set(item) => Kind::Set(inner(item)),
        Kind::Map(key, value) => Kind::Map(inner(key), inner(value)),
        other => other.clone(),
    }
}
