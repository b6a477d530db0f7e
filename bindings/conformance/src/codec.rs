//! Rust types that behave as if they were derived from the thread's model. Leaves and collections go through the real
//! decoders.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};
use tuplewire::{Codec, Decode, Result, Writer};
use tuplewire_core::generated::{
    self, Body, Declaration, Describer, Shape, Source, Variant, begin_read, end_read, get_variant,
};

use crate::model::{Kind, Model, Record, TYPES, Value};

thread_local! {
    static MODEL: RefCell<Rc<Model>> = RefCell::default();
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

/// The model's type or composition with this index.
pub struct Root<const INDEX: usize>(pub Value);

type Outcome = Result<Root<{ TYPES - 1 }>, u8>;

/// Runs the expression with `$root` as the type of a root whose index is known only at run time.
macro_rules! with_root {
    ($index:expr, $root:ident => $work:expr) => {
        with_root!(@each $index, $root => $work, 0 1 2 3 4 5 6 7 8)
    };
    (@each $index:expr, $root:ident => $work:expr, $($each:literal)*) => {
        match $index {
            $($each => {
                type $root = $crate::codec::Root<$each>;
                $work
            })*
            _ => unreachable!("there is no such root"),
        }
    };
}
pub(crate) use with_root;

impl<const INDEX: usize> Codec for Root<INDEX> {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        let Some(own) = model().types.get(INDEX).cloned() else { return shape(&model().root(INDEX), describer) };
        let name = own.label.name;
        let aliases = own.label.aliases.leak();
        let declaration = Declaration { name, id: None, aliases, site: "", borrows: false, ops: None };
        describer.derived::<Self>(&declaration, &[], |describer| body(INDEX, describer))
    }

    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        write(&self.0, &model().root(INDEX), out)
    }
}

impl<'de, const INDEX: usize> Decode<'de> for Root<INDEX> {
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        read(&model().root(INDEX), input).map(Self)
    }
}

fn body(index: usize, describer: &mut Describer<'_>) -> Body {
    let model = model();
    let own = &model.types[index];
    if !own.is_enum {
        return Body::Struct(fields(&model, &own.records[0], describer));
    }
    let variant =
        |it: &Record| Variant::new(it.label.name, &it.label.aliases, it.is_other, fields(&model, it, describer));
    Body::Enum(own.records.iter().map(variant).collect())
}

fn fields(model: &Model, record: &Record, describer: &mut Describer<'_>) -> Vec<generated::Field> {
    let describe = |(position, field): (usize, &crate::model::Field)| {
        let shape = shape(&field.kind, describer);
        let described = match record.is_positional {
            true => generated::Field::new(&position.to_string(), shape).declared_at(position),
            false => field
                .label
                .aliases
                .iter()
                .fold(generated::Field::new(field.label.name, shape), |it, alias| it.alias(alias)),
        };
        let number = model.fields().position(|it| std::ptr::eq(it, field)).unwrap();
        if field.default.is_some() { described.filled_by(FILLS[number / 10][number % 10]) } else { described }
    };
    record.fields.iter().enumerate().map(describe).collect()
}

type Fill = fn(&mut Writer<'_>) -> Result<()>;

/// A default is a plain function, so there is one for each field that a model can have.
macro_rules! fills {
    ($($tens:literal)*) => { [$(fills!(@ $tens, 0 1 2 3 4 5 6 7 8 9)),*] };
    (@ $tens:literal, $($ones:literal)*) => { [$(fill::<$tens, $ones>),*] };
}
const FILLS: [[Fill; 10]; 12] = fills!(0 1 2 3 4 5 6 7 8 9 10 11);

fn fill<const TENS: usize, const ONES: usize>(out: &mut Writer<'_>) -> Result<()> {
    let model = model();
    let field = model.fields().nth(TENS * 10 + ONES).unwrap();
    write(&model.generate(&field.kind, 2, &mut Rng::with_seed(field.default.unwrap())), &field.kind, out)
}

fn shape(kind: &Kind, describer: &mut Describer<'_>) -> Shape {
    let mut inner = |kind| Box::new(shape(kind, describer));
    match kind {
        Kind::Option(item) => Shape::Option(inner(item)),
        Kind::List(item) => Shape::Seq(inner(item)),
        Kind::Set(item) => Shape::Set(inner(item)),
        Kind::Map(key, value) => Shape::Map(inner(key), inner(value)),
        Kind::Array(item, length) => Shape::Array(inner(item), *length),
        Kind::Tuple(items) => Shape::Tuple(items.iter().map(|item| *inner(item)).collect()),
        Kind::Leaf(leaf) => (leaf.describe)(describer),
        Kind::Named(index) => with_root!(index, T => describer.of::<T>()),
        Kind::Outcome => describer.of::<Outcome>(),
    }
}

fn write(value: &Value, kind: &Kind, out: &mut Writer<'_>) -> Result<()> {
    match (value, kind) {
        (Value::Leaf(real), _) => real.write(out),
        (Value::Option(item), Kind::Option(kind)) => {
            out.put(&item.is_some()).and_then(|()| each(item.as_deref(), kind, out))
        }
        (Value::Items(items), Kind::List(kind)) => out.put(&items.len()).and_then(|()| each(items, kind, out)),
        (Value::Set(items), Kind::Set(kind)) => out.put(&items.len()).and_then(|()| each(items, kind, out)),
        (Value::Items(items), Kind::Array(kind, _)) => each(items, kind, out),
        (Value::Items(items), Kind::Tuple(kinds)) => {
            items.iter().zip(kinds).try_for_each(|(item, kind)| write(item, kind, out))
        }
        (Value::Map(pairs), Kind::Map(key_kind, kind)) => {
            out.put(&pairs.len())?;
            pairs.iter().try_for_each(|(key, value)| write(key, key_kind, out).and_then(|()| write(value, kind, out)))
        }
        (Value::Record(variant, content), Kind::Outcome) => {
            out.put(variant).and_then(|()| each(content, &Kind::Named(TYPES - 1), out))
        }
        (Value::Record(variant, values), Kind::Named(index)) => {
            let own = &model().types[*index];
            if own.is_enum {
                out.put(variant)?;
            }
            values
                .iter()
                .zip(&own.records[*variant].fields)
                .try_for_each(|(value, field)| write(value, &field.kind, out))
        }
        _ => unreachable!("the value is of another kind"),
    }
}

fn each<'v>(items: impl IntoIterator<Item = &'v Value>, kind: &Kind, out: &mut Writer<'_>) -> Result<()> {
    items.into_iter().try_for_each(|item| write(item, kind, out))
}

fn read(kind: &Kind, input: &mut Source<'_, '_>) -> Result<Value> {
    let model = model();
    match kind {
        Kind::Leaf(leaf) => (leaf.read)(input).map(Value::Leaf),
        Kind::Option(item) | Kind::List(item) | Kind::Set(item) if model.is_empty(item) => {
            collection::<true>(kind, [item, item], input)
        }
        Kind::Map(key, value) if model.is_empty(key) && model.is_empty(value) => {
            collection::<true>(kind, [key, value], input)
        }
        Kind::Option(item) | Kind::List(item) | Kind::Set(item) => collection::<false>(kind, [item, item], input),
        Kind::Map(key, value) => collection::<false>(kind, [key, value], input),
        // An error in an array of bytes names no item.
        Kind::Array(item, length) if matches!(&**item, Kind::Leaf(leaf) if leaf.name == "u8") => {
            steps((0..*length).map(|_| (String::new(), &**item)), input).map(Value::Items)
        }
        Kind::Array(item, length) => {
            steps((0..*length).map(|index| (format!("[{index}]"), &**item)), input).map(Value::Items)
        }
        Kind::Tuple(items) => {
            steps(items.iter().enumerate().map(|(index, item)| (format!(".{index}"), item)), input).map(Value::Items)
        }
        Kind::Outcome => Ok(match Outcome::read(input)? {
            Ok(Root(value)) => Value::Record(0, vec![value]),
            Err(byte) => Value::Record(1, vec![Value::Leaf(Arc::new(byte))]),
        }),
        Kind::Named(index) => begin_read(input).unwrap_or_else(|| {
            let own = &model.types[*index];
            let variant = if own.is_enum { get_variant(input, own.records.len())? } else { 0 };
            let Record { label, fields, is_positional, .. } = &own.records[variant];
            let prefix = if own.is_enum { format!("::{}", label.name) } else { String::new() };
            let step = |position: usize, name| {
                if *is_positional { format!("{prefix}.{position}") } else { format!("{prefix}.{name}") }
            };
            let values = steps(
                fields.iter().enumerate().map(|(position, it)| (step(position, it.label.name), &it.kind)),
                input,
            )?;
            end_read(input);
            Ok(Value::Record(variant, values))
        }),
    }
}

fn steps<'k>(parts: impl Iterator<Item = (String, &'k Kind)>, input: &mut Source<'_, '_>) -> Result<Vec<Value>> {
    parts.map(|(step, kind)| read(kind, input).map_err(|error| error.within(step))).collect()
}

fn collection<const EMPTY: bool>(kind: &Kind, parts: [&Kind; 2], input: &mut Source<'_, '_>) -> Result<Value> {
    OPEN.with_borrow_mut(|open| open.push(parts.map(Kind::clone)));
    let value = match kind {
        Kind::Option(_) => Option::<Item<0, EMPTY>>::read(input).map(|it| Value::Option(it.map(|it| Box::new(it.0)))),
        Kind::List(_) => {
            Vec::<Item<0, EMPTY>>::read(input).map(|it| Value::Items(it.into_iter().map(|it| it.0).collect()))
        }
        Kind::Set(_) => {
            IndexSet::<Item<0, EMPTY>>::read(input).map(|it| Value::Set(it.into_iter().map(|it| it.0).collect()))
        }
        _ => IndexMap::<Item<0, EMPTY>, Item<1, EMPTY>>::read(input)
            .map(|it| Value::Map(it.into_iter().map(|(key, value)| (key.0, value.0)).collect())),
    };
    OPEN.with_borrow_mut(Vec::pop);
    value
}

/// The key, or the value, of the innermost collection that is being read.
#[derive(PartialEq, Eq, Hash)]
struct Item<const SIDE: usize, const EMPTY: bool>(Value);

impl<const SIDE: usize, const EMPTY: bool> Codec for Item<SIDE, EMPTY> {
    const EMPTY: bool = EMPTY;

    fn describe(_: &mut Describer<'_>) -> Shape {
        unreachable!("items are only read")
    }

    fn write_wire(&self, _: &mut Writer<'_>) -> Result<()> {
        unreachable!("items are only read")
    }
}

impl<'de, const SIDE: usize, const EMPTY: bool> Decode<'de> for Item<SIDE, EMPTY> {
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        read(&OPEN.with_borrow(|open| open.last().unwrap()[SIDE].clone()), input).map(Self)
    }
}
