//! Random schemas and random changes. The lock's verdict and the decoder's result are both compared
//! with a model that follows each field by a number in its name, and knows nothing of aliases.

use std::sync::Arc;

use fastrand::Rng;
use tuplewire::{ErrorKind, Limits, Registry};
use tuplewire_core::internal::*;

const TYPES: usize = 4;

struct Mutator {
    random: Rng,
    serial: u32,
    class: Class,
    /// Whether a field broke. A variant that is gone fails only the messages that hold it.
    has_broken_field: bool,
}

fn identity(name: &str) -> &str {
    name.trim_end_matches("_renamed")
}

impl Mutator {
    fn name(&mut self) -> String {
        self.serial += 1;
        format!("m{}", self.serial)
    }

    fn field(&mut self) -> Field {
        let named = format!("T{}", self.random.usize(..TYPES));
        let leaves = [
            "u8",
            "i16",
            "u32",
            "Fixed<u32>",
            "f32",
            "char",
            "String",
            "bool",
            "(u8, String)",
            "[i16; 2]",
            &named,
            &named,
        ];
        let leaf = leaves[self.random.usize(..leaves.len())];
        let wrappers = ["Option<_>", "Vec<_>", "Map<u16, _>", "Vec<Option<_>>", "_", "_", "_"];
        let wrapper = wrappers[self.random.usize(..if leaf == named { 4 } else { 7 })];
        Field::new(&self.name(), wrapper.replace('_', leaf).parse().unwrap())
    }

    fn fields(&mut self) -> Vec<Field> {
        (0..self.random.usize(0..5)).map(|_| self.field()).collect()
    }

    fn body(&mut self) -> Body {
        if self.random.bool() {
            return Body::Struct(self.fields());
        }
        Body::Enum(
            (0..self.random.usize(2..5)).map(|_| Variant::new(&self.name(), &[], false, self.fields())).collect(),
        )
    }

    /// Breaking changes are rare, or no schema would be left to decode.
    fn makes(&mut self, class: Class) -> bool {
        let happens = self.random.u8(..if class == Class::Breaking { 60 } else { 8 }) == 0;
        self.class = self.class.max(if happens { class } else { Class::Compatible });
        happens
    }

    fn mutate_fields(&mut self, fields: &mut Vec<Field>) {
        let before = std::mem::replace(&mut self.class, Class::Compatible);
        fields.retain(|_| !self.makes(Class::Lossy));
        for field in fields.iter_mut() {
            if self.makes(Class::Compatible) {
                field.aliases.push(field.name.clone());
                field.name += "_renamed";
            }
            let text = field.shape.to_string();
            let wider = text
                .replace("Fixed<u32>", "u64")
                .replace("u8", "i64")
                .replace("i16", "f64")
                .replace("f32", "f64")
                .replace("u16", "u128");
            let changed = match () {
                () if self.makes(Class::Breaking) => {
                    ["Set<f64>", "i8", "(bool, bool, bool)"][self.random.usize(..3)].to_owned()
                }
                () if self.makes(Class::Compatible) => wider,
                () if !text.starts_with("Option") && self.makes(Class::Compatible) => format!("Option<{text}>"),
                () => text,
            };
            field.shape = changed.parse().unwrap();
        }
        let defaulted = Field::new(&self.name(), "u32".parse().unwrap()).filled_by(|out| out.put(&7u32));
        let [optional, required] =
            ["Option<String>", "String"].map(|shape| Field::new(&self.name(), shape.parse().unwrap()));
        for (field, class) in
            [(defaulted, Class::Compatible), (optional, Class::Compatible), (required, Class::Breaking)]
        {
            if self.makes(class) {
                fields.insert(self.random.usize(..=fields.len()), field);
            }
        }
        if self.makes(Class::Compatible) {
            self.random.shuffle(fields);
        }
        self.has_broken_field |= self.class == Class::Breaking;
        self.class = self.class.max(before);
    }

    fn mutate(&mut self, body: &mut Body) {
        let variants = match body {
            Body::Struct(fields) => return self.mutate_fields(fields),
            Body::Enum(variants) => variants,
            Body::Opaque(_) => unreachable!(),
        };
        let has_other = self.random.bool();
        variants.retain(|_| !self.makes(if has_other { Class::Lossy } else { Class::Breaking }));
        variants.iter_mut().for_each(|variant| self.mutate_fields(&mut variant.fields));
        variants.push(Variant::new(&self.name(), &[], has_other, Vec::new()));
        if self.makes(Class::Compatible) {
            self.random.shuffle(variants);
        }
    }
}

/// The root holds every type, so that each change counts.
fn schema(bodies: &[Body]) -> Schema {
    let find =
        |name: &str| Some(Arc::new(Definition::new(name.to_owned(), bodies[name[1..].parse::<usize>().ok()?].clone())));
    Schema::gather(Shape::Tuple((0..TYPES).map(|index| Shape::Named(format!("T{index}"))).collect()), find).unwrap()
}

fn lock(schema: &Schema) -> Lock {
    let own = |name: &str| Arc::new(schema.part(&Shape::Named(name.to_owned())));
    let types = schema.definitions().map(|definition| {
        let version = Version::new(definition.clone(), own(&definition.name), |used| own(used).header().fingerprint);
        (definition.name.clone(), Versions { current: Some(version), earlier: Vec::new() })
    });
    Lock { types: types.collect(), ..Lock::default() }.to_string().parse().unwrap()
}

fn expected(datum: &Datum, (old, was): (&Schema, &Shape), (new, is): (&Schema, &Shape)) -> Datum {
    let inner = |part, was, is| expected(part, (old, was), (new, is));
    let parts = || {
        datum
            .parts()
            .zip(was.children().into_iter().zip(is.children()).cycle())
            .map(|(part, (was, is))| inner(part, was, is))
    };
    let fields = |wanted: &'_ [Field]| {
        let held = datum.fields(old, was).unwrap().1;
        let each = wanted.iter().map(|field| {
            match held.iter().zip(datum.parts()).find(|(held, _)| held.name == identity(&field.name)) {
                Some((held, part)) => expected(part, (old, &held.shape), (new, &field.shape)),
                None if field.defaulted => Datum::Unsigned(7),
                None => Datum::Option(None),
            }
        });
        each.collect()
    };
    match (datum, is) {
        (Datum::Option(_), _) => Datum::Option(parts().next().map(Box::new)),
        (_, Shape::Option(item)) => Datum::Option(Some(Box::new(inner(datum, was, item)))),
        (Datum::Unsigned(number), Shape::Int(Int { signed: true, .. })) => Datum::Signed(*number as i128),
        (Datum::Signed(number), Shape::F64) => Datum::F64((*number as f64).to_bits()),
        (Datum::F32(bits), Shape::F64) => Datum::F64(f64::from(f32::from_bits(*bits)).to_bits()),
        (Datum::Bytes(bytes), _) if was != is => {
            Datum::Items(bytes.iter().map(|&byte| Datum::Signed(byte.into())).collect())
        }
        (Datum::Map(_), _) => {
            Datum::Map(Vec::from_iter(parts()).chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
        }
        (_, Shape::Named(name)) => match new.definition(name).body() {
            Body::Enum(variants) => {
                let name = &datum.fields(old, was).unwrap().0.unwrap().name;
                let index = variants
                    .iter()
                    .position(|it| it.name == *name)
                    .or(variants.iter().position(|it| it.other))
                    .unwrap();
                Datum::Variant(index, fields(&variants[index].fields))
            }
            body => Datum::Items(fields(&Vec::from_iter(body.fields().map(|(_, field)| field.clone())))),
        },
        (Datum::Items(_), _) => Datum::Items(parts().collect()),
        _ => datum.clone(),
    }
}

#[test]
fn the_lock_and_the_decoder_agree_with_the_model() {
    let (registry, mut seen) = (Registry::builder().build().unwrap(), [0; 3]);
    for seed in 0..400 {
        let mut mutator =
            Mutator { random: Rng::with_seed(seed), serial: 0, class: Class::Compatible, has_broken_field: false };
        let mut bodies: Vec<_> = (0..TYPES).map(|_| mutator.body()).collect();
        let old = schema(&bodies);
        bodies.iter_mut().for_each(|body| mutator.mutate(body));
        let new = schema(&bodies);
        assert_eq!(
            Class::of(&Difference::between(&lock(&old), &lock(&new)).new_reads_old),
            mutator.class,
            "seed {seed}:\n{old}\n\n{new}"
        );
        seen[mutator.class as usize] += 1;
        for _ in 0..4 {
            let datum = tuplewire_check::generate_datum(&registry, &old, &mut || mutator.random.u64(..)).unwrap();
            let evolved = evolve_body(&old, &new, &datum.encode(&old).unwrap(), Limits::new());
            if mutator.has_broken_field || (mutator.class == Class::Breaking && evolved.is_err()) {
                assert_eq!(evolved.unwrap_err().kind(), ErrorKind::Incompatible, "seed {seed}");
            } else {
                let arrived = Datum::decode(&new, &evolved.unwrap(), 0, Limits::new(), None).unwrap();
                assert_eq!(
                    arrived,
                    expected(&datum, (&old, &old.root), (&new, &new.root)),
                    "seed {seed}:\n{old}\n\n{new}"
                );
            }
        }
    }
    assert!(seen.iter().all(|count| *count >= 15), "{seen:?}");
}
