//! Rust types that behave as if they were derived from the thread's model. Collections go through the real decoders.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use tuplewire::{Codec, Decode, Result, Writer};
use tuplewire_core::generated::{self, Body, Declaration, Describer, Shape, Source, Variant, get_variant};

use super::model::{Kind, Model, Record, Value};

thread_local! {
    static MODEL: RefCell<Rc<Model>> = RefCell::new(Rc::new(Model(Vec::new())));
    /// The kinds of the keys and values of the collections that are being read.
    static OPEN: RefCell<Vec<[Kind; 2]>> = const { RefCell::new(Vec::new()) };
}

/// Makes the types below those of `model`, as if the thread ran that release's binary.
pub fn run_as(model: &Model) {
    MODEL.set(Rc::new(model.clone()));
}

fn model() -> Rc<Model> {
    MODEL.with_borrow(Rc::clone)
}

/// The model's type with this index.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Named<const INDEX: usize>(pub Value);

impl<const INDEX: usize> Codec for Named<INDEX> {
    const EMPTY: bool = true;

    fn describe(describer: &mut Describer<'_>) -> Shape {
        let label = model().0[INDEX].label.clone();
        let aliases = label.aliases.leak();
        let declaration = Declaration { name: label.name, id: None, aliases, site: "", borrows: false, ops: None };
        describer.derived::<Self>(&declaration, &[], |describer| body(INDEX, describer))
    }

    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        write(&self.0, &Kind::Named(INDEX), out)
    }
}

impl<'de, const INDEX: usize> Decode<'de> for Named<INDEX> {
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        read(&Kind::Named(INDEX), input).map(Self)
    }
}

fn body(index: usize, describer: &mut Describer<'_>) -> Body {
    let own = &model().0[index];
    if !own.is_enum {
        return Body::Struct(fields(&own.records[0], describer));
    }
    let variant = |it: &Record| Variant::new(it.label.name, &it.label.aliases, it.is_other, fields(it, describer));
    Body::Enum(own.records.iter().map(variant).collect())
}

fn fields(record: &Record, describer: &mut Describer<'_>) -> Vec<generated::Field> {
    let mut described = Vec::new();
    for (position, field) in record.fields.iter().enumerate().filter(|(_, field)| !field.is_skipped) {
        let shape = shape(&field.kind, describer);
        let mut next = match record.is_positional {
            true => generated::Field::new(&described.len().to_string(), shape).declared_at(position),
            false => {
                field.label.aliases.iter().fold(generated::Field::new(field.label.name, shape), |it, a| it.alias(a))
            }
        };
        if field.default.is_some() {
            let number = model().fields().position(|it| it.label.identity == field.label.identity).unwrap();
            next = next.filled_by(FILLS[number]);
        }
        described.push(next);
    }
    described
}

/// A default is a plain function, so there is one for each field that a model can have.
macro_rules! fills {
    ($($number:literal)*) => {
        const FILLS: &[fn(&mut Writer<'_>) -> Result<()>] = &[$(|out| fill($number, out)),*];
    };
}
fills!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47);

fn fill(number: usize, out: &mut Writer<'_>) -> Result<()> {
    let model = model();
    let field = model.fields().nth(number).unwrap();
    write(field.default.as_ref().unwrap(), &field.kind, out)
}

fn shape(kind: &Kind, describer: &mut Describer<'_>) -> Shape {
    let mut inner = |kind| Box::new(shape(kind, describer));
    match kind {
        Kind::Option(item) => Shape::Option(inner(item)),
        Kind::List(item) => Shape::Seq(inner(item)),
        Kind::Set(item) => Shape::Set(inner(item)),
        Kind::Map(key, value) => Shape::Map(inner(key), inner(value)),
        Kind::U8 => describer.of::<u8>(),
        Kind::U32 => describer.of::<u32>(),
        Kind::U64 => describer.of::<u64>(),
        Kind::Text => describer.of::<String>(),
        Kind::Named(1) => describer.of::<Named<1>>(),
        Kind::Named(_) => describer.of::<Named<2>>(),
    }
}

fn write(value: &Value, kind: &Kind, out: &mut Writer<'_>) -> Result<()> {
    match (value, kind) {
        (Value::Number(number), Kind::U8) => out.put(&(*number as u8)),
        (Value::Number(number), _) => out.put(number),
        (Value::Text(text), _) => out.put(text),
        (Value::Option(item), Kind::Option(kind)) => {
            out.put(&item.is_some())?;
            item.iter().try_for_each(|item| write(item, kind, out))
        }
        (Value::List(items), Kind::List(kind)) => {
            out.put(&items.len())?;
            items.iter().try_for_each(|item| write(item, kind, out))
        }
        (Value::Set(items), Kind::Set(kind)) => {
            out.put(&items.len())?;
            items.iter().try_for_each(|item| write(item, kind, out))
        }
        (Value::Map(pairs), Kind::Map(key_kind, kind)) => {
            out.put(&pairs.len())?;
            pairs.iter().try_for_each(|(key, value)| write(key, key_kind, out).and_then(|()| write(value, kind, out)))
        }
        (Value::Record(identity, fields), Kind::Named(index)) => {
            let own = &model().0[*index];
            let position = own.records.iter().position(|record| record.label.identity == *identity).unwrap();
            if own.is_enum {
                out.put(&position)?;
            }
            own.records[position].sent_fields().try_for_each(|it| write(&fields[&it.label.identity], &it.kind, out))
        }
        _ => unreachable!("{value:?} is no {kind:?}"),
    }
}

fn read(kind: &Kind, input: &mut Source<'_, '_>) -> Result<Value> {
    Ok(match kind {
        Kind::U8 => Value::Number(u8::read(input)?.into()),
        Kind::U32 => Value::Number(u32::read(input)?.into()),
        Kind::U64 => Value::Number(u64::read(input)?),
        Kind::Text => Value::Text(String::read(input)?),
        Kind::Option(item) => Value::Option(collection::<Option<Item<0>>>(item, item, input)?.map(|it| Box::new(it.0))),
        Kind::List(item) => {
            Value::List(collection::<Vec<Item<0>>>(item, item, input)?.into_iter().map(|it| it.0).collect())
        }
        Kind::Set(item) => {
            Value::Set(collection::<BTreeSet<Item<0>>>(item, item, input)?.into_iter().map(|it| it.0).collect())
        }
        Kind::Map(key, value) => {
            let pairs = collection::<BTreeMap<Item<0>, Item<1>>>(key, value, input)?;
            Value::Map(pairs.into_iter().map(|(key, value)| (key.0, value.0)).collect())
        }
        Kind::Named(index) => {
            let own = &model().0[*index];
            let record = &own.records[if own.is_enum { get_variant(input, own.records.len())? } else { 0 }];
            let fields = record.sent_fields().map(|field| Ok((field.label.identity, read(&field.kind, input)?)));
            Value::Record(record.label.identity, fields.collect::<Result<_>>()?)
        }
    })
}

fn collection<'de, C: Decode<'de>>(key: &Kind, value: &Kind, input: &mut Source<'de, '_>) -> Result<C> {
    OPEN.with_borrow_mut(|open| open.push([key.clone(), value.clone()]));
    let outcome = C::read(input);
    OPEN.with_borrow_mut(Vec::pop);
    outcome
}

/// The key, or the value, of the innermost collection that is being read.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Item<const SIDE: usize>(Value);

impl<const SIDE: usize> Codec for Item<SIDE> {
    const EMPTY: bool = true;

    fn describe(_: &mut Describer<'_>) -> Shape {
        unreachable!("items are only read")
    }

    fn write_wire(&self, _: &mut Writer<'_>) -> Result<()> {
        unreachable!("items are only read")
    }
}

impl<'de, const SIDE: usize> Decode<'de> for Item<SIDE> {
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        read(&OPEN.with_borrow(|open| open.last().unwrap()[SIDE].clone()), input).map(Self)
    }
}
