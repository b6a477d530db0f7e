//! Types and values in which every field and variant has a number that no edit changes.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

pub type Identity = u32;

/// A type may hold those after it.
pub const TYPES: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    U8,
    U32,
    U64,
    Text,
    Option(Box<Kind>),
    List(Box<Kind>),
    Set(Box<Kind>),
    Map(Box<Kind>, Box<Kind>),
    Named(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Label {
    pub identity: Identity,
    pub name: &'static str,
    pub aliases: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub label: Label,
    pub kind: Kind,
    pub default: Option<Value>,
    pub is_skipped: bool,
}

/// A variant, or the whole of a struct.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub label: Label,
    pub fields: Vec<Field>,
    pub is_positional: bool,
    pub is_other: bool,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub label: Label,
    pub is_enum: bool,
    pub records: Vec<Record>,
}

#[derive(Clone, Debug)]
pub struct Model(pub Vec<Type>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Number(u64),
    Text(String),
    Option(Option<Box<Value>>),
    List(Vec<Value>),
    Set(BTreeSet<Value>),
    Map(BTreeMap<Value, Value>),
    Record(Identity, BTreeMap<Identity, Value>),
}

/// What each field that a message lacks has been read as. It must go on being that.
pub type Filled = BTreeMap<Identity, Value>;

impl Kind {
    pub fn has_named(&self) -> bool {
        match self {
            Self::Named(_) => true,
            Self::Option(item) | Self::List(item) | Self::Set(item) => item.has_named(),
            Self::Map(key, value) => key.has_named() || value.has_named(),
            _ => false,
        }
    }
}

impl Record {
    pub fn sent_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.is_skipped)
    }
}

impl Model {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.0.iter().flat_map(|it| &it.records).flat_map(|record| &record.fields)
    }

    /// Values are few, so that keys which lose a part become equal.
    pub fn generate(&self, kind: &Kind, random: &mut Rng) -> Value {
        let count = random.usize(..4);
        match kind {
            Kind::U8 => Value::Number([0, 1, 2, 200][count]),
            Kind::U32 => Value::Number([0, 1, 200, 70_000][count]),
            Kind::U64 => Value::Number([0, 1, 200, 1 << 40][count]),
            Kind::Text => Value::Text("x".repeat(count)),
            Kind::Option(item) => Value::Option((count > 0).then(|| Box::new(self.generate(item, random)))),
            Kind::List(item) => Value::List((0..count).map(|_| self.generate(item, random)).collect()),
            Kind::Set(item) => Value::Set((0..count).map(|_| self.generate(item, random)).collect()),
            Kind::Map(key, value) => {
                Value::Map((0..count).map(|_| (self.generate(key, random), self.generate(value, random))).collect())
            }
            Kind::Named(index) => {
                let record = random.choice(&self.0[*index].records).unwrap();
                let fields =
                    record.sent_fields().map(|field| (field.label.identity, self.generate(&field.kind, random)));
                Value::Record(record.label.identity, fields.collect())
            }
        }
    }

    /// The truth: what a value of any version is in this one. `None` if this version cannot represent it.
    pub fn represent(&self, value: &Value, kind: &Kind, filled: &mut Filled) -> Option<Value> {
        let mut inner = |value, kind| self.represent(value, kind, filled);
        Some(match (value, kind) {
            (Value::Option(None), Kind::Option(_)) => value.clone(),
            (Value::Option(Some(item)), Kind::Option(kind)) => Value::Option(Some(Box::new(inner(item, kind)?))),
            (_, Kind::Option(kind)) => Value::Option(Some(Box::new(inner(value, kind)?))),
            (Value::Option(Some(item)), _) => inner(item, kind)?,
            (Value::Number(0..=0xff), Kind::U8)
            | (Value::Number(0..=0xffff_ffff), Kind::U32)
            | (Value::Number(_), Kind::U64)
            | (Value::Text(_), Kind::Text) => value.clone(),
            (Value::List(items), Kind::List(kind)) => {
                Value::List(items.iter().map(|item| inner(item, kind)).collect::<Option<_>>()?)
            }
            (Value::Set(items), Kind::List(kind)) => {
                Value::List(items.iter().map(|item| inner(item, kind)).collect::<Option<_>>()?)
            }
            (Value::Set(items), Kind::Set(kind)) => {
                Value::Set(items.iter().map(|item| inner(item, kind)).collect::<Option<_>>()?)
            }
            (Value::Map(pairs), Kind::Map(key_kind, kind)) => {
                let represented = pairs.iter().map(|(key, value)| Some((inner(key, key_kind)?, inner(value, kind)?)));
                Value::Map(represented.collect::<Option<BTreeMap<_, _>>>().filter(|map| map.len() == pairs.len())?)
            }
            (Value::Record(identity, fields), Kind::Named(index)) => {
                let records = &self.0[*index].records;
                let own = records.iter().find(|record| record.label.identity == *identity);
                self.represent_fields(fields, own.or(records.iter().find(|record| record.is_other))?, filled)?
            }
            _ => return None,
        })
    }

    fn represent_fields(
        &self,
        held: &BTreeMap<Identity, Value>,
        record: &Record,
        filled: &mut Filled,
    ) -> Option<Value> {
        let mut fields = BTreeMap::new();
        for Field { label: Label { identity, .. }, kind, default, .. } in record.sent_fields() {
            let value = match held.get(identity) {
                Some(value) => value.clone(),
                None => {
                    let is_none = matches!(kind, Kind::Option(_)) && !record.is_positional;
                    let default = default.clone().or(is_none.then_some(Value::Option(None)))?;
                    filled.entry(*identity).or_insert(default).clone()
                }
            };
            fields.insert(*identity, self.represent(&value, kind, filled)?);
        }
        Some(Value::Record(record.label.identity, fields))
    }
}
