//! Makes a value of any schema from a run of choices.
//!
//! A fixed-point pass first finds each type's height, the fewest levels that a value of it needs. Generation then picks
//! only variants and items that fit into the levels that are left, so it ends for recursive types. Smaller choices give
//! simpler values, so proptest shrinks a value by shrinking its choices.

use std::collections::{BTreeSet, HashMap};

use tuplewire_core::Registry;
use tuplewire_core::internal::{Body, Datum, Definition, Field, RawRegistry, Schema, Shape};

use crate::leaves::{self, scale};

/// Valid bodies of the opaque types, by name. The schema alone cannot give them.
pub type Pools = HashMap<String, Vec<Datum>>;

/// The values of those bodies of an opaque type that are within the limits.
pub fn pool<'b>(registry: &Registry, schema: &Schema, bodies: impl IntoIterator<Item = &'b Vec<u8>>) -> Vec<Datum> {
    bodies.into_iter().filter_map(|body| Datum::decode(schema, body, 0, registry.limits(), None).ok()).collect()
}

/// The most named levels in a value, unless its type needs more.
const DEEP: usize = 40;

pub struct Generator<'a> {
    registry: &'a Registry,
    pub schema: &'a Schema,
    pools: &'a Pools,
    /// The fewest levels that a value of each type has. A type with no value is missing.
    heights: HashMap<&'a str, usize>,
}

impl<'a> Generator<'a> {
    /// `None` if no value can be made.
    pub fn new(registry: &'a Registry, schema: &'a Schema, pools: &'a Pools) -> Option<Self> {
        let mut generator = Self { registry, schema, pools, heights: HashMap::new() };
        loop {
            let open = schema.definitions().filter(|definition| !generator.heights.contains_key(&*definition.name));
            let found: Vec<_> =
                open.filter_map(|definition| Some((&*definition.name, generator.named_height(definition)?))).collect();
            if found.is_empty() {
                return generator.height(&schema.root).map(|_| generator);
            }
            generator.heights.extend(found);
        }
    }

    fn named_height(&self, definition: &Definition) -> Option<usize> {
        let inner = match definition.body() {
            Body::Struct(fields) => self.fields_height(fields),
            Body::Enum(variants) => variants.iter().filter_map(|variant| self.fields_height(&variant.fields)).min(),
            Body::Opaque(_) => self.pools.get(&definition.name).filter(|pool| !pool.is_empty()).map(|_| 0),
        };
        Some(inner? + 1)
    }

    fn fields_height(&self, fields: &[Field]) -> Option<usize> {
        self.tallest(fields.iter().map(|field| &field.shape))
    }

    fn tallest<'s>(&self, shapes: impl IntoIterator<Item = &'s Shape>) -> Option<usize> {
        shapes.into_iter().try_fold(0, |tallest, shape| Some(self.height(shape)?.max(tallest)))
    }

    fn height(&self, shape: &Shape) -> Option<usize> {
        match shape {
            Shape::Named(name) => self.heights.get(&**name).copied(),
            Shape::Tuple(_) | Shape::Array(_, 1..) => self.tallest(shape.children()),
            Shape::Unknown => None,
            _ => Some(0),
        }
    }

    /// A value, and the named types in it. All choices zero give the simplest.
    pub fn generate(&self, choose: &mut dyn FnMut() -> u64) -> (Datum, BTreeSet<&'a str>) {
        // `None` gives a collection one item, which reaches every field and goes deep.
        let longest = [Some(1), Some(3), None, Some(20)][scale(choose(), 4)];
        let fields: usize = self.schema.definitions().map(|definition| definition.body().fields().count()).sum();
        let mut run = Run { generator: self, choose, longest, items_left: 200 + 6 * fields, reached: BTreeSet::new() };
        let levels = DEEP.min(self.registry.limits().depth() / 2).max(self.height(&self.schema.root).unwrap_or(0));
        (run.value(&self.schema.root, levels), run.reached)
    }
}

struct Run<'r, 'a> {
    generator: &'r Generator<'a>,
    choose: &'r mut dyn FnMut() -> u64,
    longest: Option<usize>,
    items_left: usize,
    reached: BTreeSet<&'a str>,
}

impl Run<'_, '_> {
    fn value(&mut self, shape: &Shape, levels: usize) -> Datum {
        let choice = (self.choose)();
        self.items_left = self.items_left.saturating_sub(1);
        match shape {
            Shape::Bool => Datum::Bool(scale(choice, 2) == 1),
            Shape::Int(int) | Shape::Fixed(int) => leaves::integer(choice, *int, 0),
            Shape::NonZero(int) => leaves::integer(choice, *int, 1),
            Shape::F32 => Datum::F32((leaves::float(choice) as f32).to_bits()),
            Shape::F64 => Datum::F64(leaves::float(choice).to_bits()),
            Shape::Char => Datum::Text(leaves::character(choice).into()),
            Shape::Text => Datum::Text(leaves::text(choice)),
            Shape::Seq(item) if **item == Shape::BYTE => Datum::Bytes(leaves::bytes(choice)),
            Shape::Option(item) => {
                Datum::Option((self.count(shape, choice, levels) > 0).then(|| Box::new(self.value(item, levels))))
            }
            Shape::Seq(item) => {
                Datum::Items((0..self.count(shape, choice, levels)).map(|_| self.value(item, levels)).collect())
            }
            Shape::Set(item) => Datum::Items(self.keys(item, self.count(shape, choice, levels), levels)),
            Shape::Map(key, value) => {
                let keys = self.keys(key, self.count(shape, choice, levels), levels);
                Datum::Map(keys.into_iter().map(|key| (key, self.value(value, levels))).collect())
            }
            Shape::Tuple(items) => Datum::Items(items.iter().map(|item| self.value(item, levels)).collect()),
            Shape::Array(item, length) => Datum::Items((0..*length).map(|_| self.value(item, levels)).collect()),
            Shape::Named(name) => self.named(shape, name, choice, levels.saturating_sub(1)),
            Shape::Unknown => unreachable!("a shape without a height is never chosen"),
        }
    }

    fn count(&self, collection: &Shape, choice: u64, levels: usize) -> usize {
        let fits = self.generator.tallest(collection.children()).is_some_and(|height| height <= levels);
        let wanted = self.longest.map_or(usize::from(choice > 0), |longest| scale(choice, longest + 1));
        if fits { wanted.min(self.items_left) } else { 0 }
    }

    fn keys(&mut self, shape: &Shape, count: usize, levels: usize) -> Vec<Datum> {
        let schema = self.generator.schema;
        let mut seen = BTreeSet::new();
        let is_new = |key: &Datum| {
            let mut canonical = key.clone();
            canonical.canonicalize(schema, shape).is_ok() && seen.insert(canonical)
        };
        (0..count).map(|_| self.value(shape, levels)).filter(is_new).collect()
    }

    fn named(&mut self, shape: &Shape, name: &str, choice: u64, levels: usize) -> Datum {
        let Generator { registry, schema, pools, .. } = *self.generator;
        let definition = schema.definition(name);
        self.reached.insert(&definition.name);
        if let Some(sample) = definition.binding.as_ref().and_then(|binding| binding.builtin?.sample) {
            let body = RawRegistry(registry).writing(|out| sample(leaves::magnitude(choice, 128), out));
            if let Ok(datum) =
                body.and_then(|body| Datum::decode(&schema.part(shape), &body, 0, registry.limits(), None))
            {
                return datum;
            }
        }
        match definition.body() {
            Body::Struct(fields) => Datum::Items(self.fields(fields, levels)),
            Body::Enum(variants) => {
                let height = |index: &usize| self.generator.fields_height(&variants[*index].fields);
                let lowest = self.generator.heights[name] - 1;
                let room = if self.items_left == 0 { lowest } else { levels.max(lowest) };
                let mut fitting: Vec<_> =
                    (0..variants.len()).filter(|index| height(index).is_some_and(|it| it <= room)).collect();
                fitting.sort_by_key(height);
                let index = fitting[scale(choice, fitting.len())];
                Datum::Variant(index, self.fields(&variants[index].fields, levels))
            }
            Body::Opaque(_) => pools[name][scale(choice, pools[name].len())].clone(),
        }
    }

    fn fields(&mut self, fields: &[Field], levels: usize) -> Vec<Datum> {
        fields.iter().map(|field| self.value(&field.shape, levels)).collect()
    }
}

/// One value of a schema without opaque types, for tuplewire's own tests and fuzz targets.
pub fn generate_datum(registry: &Registry, schema: &Schema, choose: &mut dyn FnMut() -> u64) -> Option<Datum> {
    Some(Generator::new(registry, schema, &Pools::new())?.generate(choose).0)
}
