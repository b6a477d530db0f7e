//! Random types, and what people do to them between two releases, breaking or not.

use fastrand::Rng;

use crate::leaves::{self, BUILT_IN, NOTES, NUMBERS, PLAIN};
use crate::model::{COMPOSITIONS, Field, Kind, Label, Model, Record, TYPES, Type};
use crate::samples::one_of;

/// Most are keywords or clash with something in Java or Python, or with one another.
const TYPE_NAMES: &str = "Order shop.Order bank.Order order List Optional Object Message Codec Bytes Override Long Input Tuple2 \
    CodecLock OrderCodec con None Enum UUID Instant Some SCHEMAS Größe 订单 a-b$c 7up _ Record Value Result Valid Map Set int";
const FIELD_NAMES: &str = "a b class None list in step e java value to_string toString größe 名前 self _x __y int encode \
    decode codec date dict bytes field Order final mro _ item0 str tuplewire 𝒳 ǆ";
const VARIANT_NAMES: &str = "Open open OPEN String List Order Codec CODEC CodecLock None Variant Message Override Größe _ A B name \
    Optional Long";

const MOST_MEMBERS: usize = 4;

pub struct Editor {
    pub random: Rng,
    /// Three for each type.
    type_names: Vec<&'static str>,
    /// So few that removed names soon come back.
    field_names: Vec<&'static str>,
    variant_names: Vec<&'static str>,
}

impl Editor {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut some = |names: &'static str, count| {
            let mut names: Vec<_> = names.split_whitespace().collect();
            random.shuffle(&mut names);
            names[..count].to_vec()
        };
        let type_names = some(TYPE_NAMES, 3 * TYPES);
        let field_names = some(FIELD_NAMES, 6);
        let variant_names = some(VARIANT_NAMES, 6);
        Self { random, type_names, field_names, variant_names }
    }

    pub fn first(&mut self) -> Model {
        let types = (0..TYPES).map(|index| self.new_type(index)).collect();
        // Their lengths keep the compositions apart.
        let mut compositions: Vec<_> =
            (1..=COMPOSITIONS).map(|length| Kind::Tuple(vec![Kind::Outcome; length])).collect();
        for part in compositions.iter_mut().flat_map(Kind::parts_mut) {
            *part = self.kind(0, 1);
        }
        if self.random.bool() {
            compositions[0] = if self.random.bool() { Kind::Outcome } else { Kind::List(Box::new(Kind::Named(1))) };
        }
        Model { types, compositions }
    }

    pub fn next(&mut self, released: &Model) -> Model {
        let mut model = released.clone();
        for (index, own) in model.types.iter_mut().enumerate() {
            for _ in 0..one_of(&mut self.random, &[0, 1, 1, 1, 2]) {
                self.edit_type(own, index);
            }
        }
        if self.random.u8(..8) == 0 {
            add_newtype(&mut model);
        }
        if let Kind::Tuple(parts) = &mut model.compositions[self.random.usize(..COMPOSITIONS)] {
            self.change(&mut parts[0], 0);
        }
        let kinds =
            model.types.iter_mut().flat_map(|it| &mut it.records).flat_map(|it| &mut it.fields).map(|it| &mut it.kind);
        let note = self.random.usize(..NOTES.len());
        for kind in kinds.chain(&mut model.compositions) {
            set_note(kind, note);
        }
        model
    }

    fn new_type(&mut self, index: usize) -> Type {
        let is_enum = self.random.u8(..5) < 2;
        let is_plain = self.random.u8(..4) == 0;
        let mut records: Vec<_> =
            (0..if is_enum { 3 } else { 1 }).map(|at| self.record(self.variant_names[at], index)).collect();
        if is_enum && is_plain {
            for record in &mut records {
                record.fields.clear();
            }
        }
        Type { label: Label { name: self.type_names[3 * index], aliases: Vec::new() }, is_enum, records }
    }

    fn record(&mut self, name: &'static str, owner: usize) -> Record {
        let is_positional = self.random.u8(..4) == 0;
        let count = if is_positional {
            one_of(&mut self.random, &[1, 1, 2])
        } else {
            one_of(&mut self.random, &[0, 1, 2, 3, 3])
        };
        let fields = (0..count).map(|at| self.field(self.field_names[at], owner)).collect();
        Record { label: Label { name, aliases: Vec::new() }, fields, is_positional, is_other: false }
    }

    fn field(&mut self, name: &'static str, owner: usize) -> Field {
        let default = (self.random.u8(..4) > 0).then(|| self.random.u64(..));
        Field { label: Label { name, aliases: Vec::new() }, kind: self.kind(owner + 1, 2), default }
    }

    /// It always holds only the named types from `first` on.
    fn kind(&mut self, first: usize, levels: usize) -> Kind {
        let choice = self.random.u8(..if levels == 0 { 11 } else { 22 });
        let length = self.random.usize(..3);
        let mut inner = |first| Box::new(self.kind(first, levels - 1));
        match choice {
            11..14 => Kind::Option(inner(first)),
            14 => Kind::Option(inner(0)),
            15 => Kind::List(inner(first)),
            16 => Kind::List(inner(0)),
            17 => Kind::Set(inner(first)),
            18 | 19 => Kind::Map(inner(first), inner(first)),
            20 => Kind::Tuple((0..length).map(|_| *inner(first)).collect()),
            21 => Kind::Array(inner(first), length),
            0..3 if first < TYPES && self.random.u8(..8) == 0 => Kind::Outcome,
            0..3 if first < TYPES => Kind::Named(self.random.usize(first..TYPES)),
            3..6 if self.random.u8(..20) == 0 => Kind::Leaf(&NOTES[0]),
            3..6 => Kind::Leaf(self.random.choice(BUILT_IN.iter()).unwrap()),
            6..8 => Kind::Leaf(self.random.choice(PLAIN.iter()).unwrap()),
            _ => Kind::Leaf(self.random.choice(NUMBERS.iter()).unwrap()),
        }
    }

    fn edit_type(&mut self, own: &mut Type, index: usize) {
        match self.random.u8(..40) {
            0..4 => rename(&mut own.label, self.type_names[3 * index + self.random.usize(..3)]),
            4 => *own = Type { label: own.label.clone(), ..self.new_type(index) },
            5..24 if own.is_enum => self.edit_variants(&mut own.records, index),
            _ => {
                let position = self.random.usize(..own.records.len());
                self.edit_fields(&mut own.records[position], index);
            }
        }
    }

    fn edit_variants(&mut self, variants: &mut Vec<Record>, owner: usize) {
        let chosen = self.random.usize(..variants.len());
        match self.random.u8(..8) {
            0 | 1 if variants.len() > 1 => {
                variants.remove(chosen);
            }
            2 => variants[chosen].label.aliases.clear(),
            3 => self.random.shuffle(variants),
            edit => {
                let name = free_name(
                    &mut self.random,
                    &self.variant_names,
                    variants.iter_mut().map(|it| &mut it.label).collect(),
                );
                if edit == 4 || variants.len() == MOST_MEMBERS {
                    rename(&mut variants[chosen].label, name);
                } else if variants.iter().any(|variant| variant.is_other) || edit == 5 {
                    variants.insert(chosen, self.record(name, owner));
                } else {
                    variants.insert(
                        chosen,
                        Record { label: Label { name, aliases: Vec::new() }, is_other: true, ..Record::default() },
                    );
                }
            }
        }
    }

    fn edit_fields(&mut self, record: &mut Record, owner: usize) {
        let Record { fields, is_positional, is_other, .. } = record;
        let chosen = self.random.usize(..fields.len().max(1));
        match self.random.u8(..16) {
            _ if *is_other => {}
            edit if fields.is_empty() || (edit < 4 && fields.len() < MOST_MEMBERS) => {
                let name =
                    free_name(&mut self.random, &self.field_names, fields.iter_mut().map(|it| &mut it.label).collect());
                let position = if *is_positional { fields.len() } else { self.random.usize(..=fields.len()) };
                fields.insert(position, self.field(name, owner));
            }
            4 => fields[chosen].default = self.random.bool().then(|| self.random.u64(..)),
            5..10 => self.change(&mut fields[chosen].kind, owner + 1),
            10 => {
                fields.remove(chosen);
            }
            _ if *is_positional => {}
            11 | 12 => self.random.shuffle(fields),
            13 => fields[chosen].label.aliases.clear(),
            _ => {
                let name =
                    free_name(&mut self.random, &self.field_names, fields.iter_mut().map(|it| &mut it.label).collect());
                rename(&mut fields[chosen].label, name);
            }
        }
    }

    /// Mostly a change that the rules allow in one direction.
    fn change(&mut self, kind: &mut Kind, first: usize) {
        if self.random.bool()
            && let Some(part) = self.random.choice(kind.parts_mut())
        {
            return self.change(part, first);
        }
        let is_number = |leaf: &leaves::Leaf| NUMBERS.iter().any(|number| number.name == leaf.name);
        *kind = match (kind.clone(), self.random.u8(..10)) {
            (_, 0) => self.kind(first, 1),
            (Kind::Option(item), 1..4) if matches!(*item, Kind::Leaf(_)) => *item,
            (same, 1 | 2) => Kind::Option(Box::new(same)),
            (Kind::Leaf(leaf), _) if is_number(leaf) => Kind::Leaf(self.random.choice(NUMBERS.iter()).unwrap()),
            (Kind::Leaf(leaf), _) if leaf.name == "char" => Kind::Leaf(leaves::named("String")),
            (Kind::Leaf(leaf), _) if leaf.name == "String" => Kind::Leaf(leaves::named("char")),
            (Kind::Leaf(leaf), _) if leaf.name == "[u8; 3]" => Kind::Leaf(leaves::named("Vec<u8>")),
            (Kind::Array(item, _) | Kind::Set(item), _) => Kind::List(item),
            (same, _) => same,
        };
    }
}

/// Puts the last type around the first field that is a leaf, as a newtype.
fn add_newtype(model: &mut Model) {
    let (last, others) = model.types.split_last_mut().unwrap();
    let mut fields = others.iter_mut().flat_map(|it| &mut it.records).flat_map(|it| &mut it.fields);
    if let Some(field) = fields.find(|field| matches!(field.kind, Kind::Leaf(_))) {
        let content =
            Field { kind: std::mem::replace(&mut field.kind, Kind::Named(TYPES - 1)), default: None, ..field.clone() };
        (last.is_enum, last.records) =
            (false, vec![Record { fields: vec![content], is_positional: true, ..Record::default() }]);
    }
}

/// A name that no member has. The derive refuses it as another member's alias, so that alias goes.
fn free_name(random: &mut Rng, names: &[&'static str], labels: Vec<&mut Label>) -> &'static str {
    let free: Vec<_> = names.iter().copied().filter(|name| labels.iter().all(|it| it.name != *name)).collect();
    let name = one_of(random, &free);
    for label in labels {
        label.aliases.retain(|alias| *alias != name);
    }
    name
}

fn rename(label: &mut Label, name: &'static str) {
    label.aliases.push(std::mem::replace(&mut label.name, name));
    label.aliases.retain(|alias| *alias != name);
}

/// One program has one version of a codec.
fn set_note(kind: &mut Kind, version: usize) {
    match kind {
        Kind::Leaf(leaf) if leaf.name.starts_with("Note") => *leaf = &NOTES[version],
        _ => kind.parts_mut().into_iter().for_each(|part| set_note(part, version)),
    }
}
