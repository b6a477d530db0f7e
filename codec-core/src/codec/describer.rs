//! Turns Rust types into shapes and definitions.

use std::any::{TypeId, type_name};
use std::collections::{BTreeMap, HashMap, HashSet};

use super::custom::Erased;
use super::{Choices, Codec, CodecFor, Conversions};
use crate::names::{MAX_NAME, head, interned, short_type_name};
use crate::schema::{
    Body, Builtin, Definition, ErasedOps, Field, MAX_NESTING, Opaque, RustBinding, Shape, Transparent, escaped,
};

/// Gives the shape of one Rust type.
pub(crate) type Describe = fn(&mut Describer<'_>) -> Shape;

/// What a derive says about its type.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    /// Its name, without type arguments.
    pub name: &'static str,
    /// Its `id` attribute.
    pub id: Option<u32>,
    /// Its `alias` attributes.
    pub aliases: &'static [&'static str],
    /// Its file and line.
    pub site: &'static str,
    /// Whether it has a lifetime parameter.
    pub borrows: bool,
    /// Missing if it has type parameters.
    pub ops: Option<ErasedOps>,
}

impl Declaration {
    pub(crate) fn of_the_library(name: &'static str) -> Self {
        Self { name, id: None, aliases: &[], site: "tuplewire", borrows: false, ops: None }
    }
}

#[derive(Clone, Copy)]
enum Recipe {
    Fields(fn(&mut Describer<'_>) -> Body),
    Opaque(Erased),
}

/// A named type whose body is still to be described. Bodies wait so that the stack stays shallow.
struct Pending {
    name: String,
    /// For one field's codec: the name of the type that it carries.
    subject: Option<String>,
    id: Option<u32>,
    aliases: &'static [&'static str],
    binding: RustBinding,
    recipe: Recipe,
}

/// Collects the definitions that some types reach.
pub struct Describer<'p> {
    choices: &'p Choices,
    names: HashMap<TypeId, String>,
    pending: Vec<Pending>,
    open_transparent: HashSet<TypeId>,
    transparent: BTreeMap<String, Transparent>,
    /// Shapes that transparent types are to have in place of their own.
    transparent_shapes: BTreeMap<String, Shape>,
    definitions: Vec<Definition>,
    problems: Vec<String>,
    has_met_newcomer: bool,
    pub(crate) conversions: Conversions,
}

impl<'p> Describer<'p> {
    pub(crate) fn new(choices: &'p Choices) -> Self {
        Self {
            choices,
            names: HashMap::new(),
            pending: Vec::new(),
            open_transparent: HashSet::new(),
            transparent: BTreeMap::new(),
            transparent_shapes: BTreeMap::new(),
            definitions: Vec::new(),
            problems: Vec::new(),
            has_met_newcomer: false,
            conversions: Conversions::default(),
        }
    }

    /// Describes the transparent types of these names as another version had them.
    pub(crate) fn with_transparent_shapes(self, transparent_shapes: BTreeMap<String, Shape>) -> Self {
        Self { transparent_shapes, ..self }
    }

    /// The transparent types that have been met, by their names.
    pub(crate) fn transparent_types(&self) -> &BTreeMap<String, Transparent> {
        &self.transparent
    }

    /// The shape of `T`.
    pub fn of<T: Codec + ?Sized>(&mut self) -> Shape {
        let shape = T::describe(self);
        self.check_shape(typeid::of::<T>(), shape)
    }

    /// Notes that the type at hand had no codec in the first release. Every such built-in type must call this.
    pub(crate) fn newcomer(&mut self) -> &mut Self {
        self.has_met_newcomer = true;
        self
    }

    /// The shape of `T`, unless that [is a newcomer](Self::is_newcomer).
    ///
    /// A hand-written codec's fingerprint says which of its fields have a codec, so that answer must never change.
    pub(crate) fn of_unless_newcomer<T: Codec + ?Sized>(&mut self) -> Option<Shape> {
        (!self.is_newcomer(T::describe)).then(|| self.of::<T>())
    }

    /// Whether a type is or is composed of a [`newcomer`](Self::newcomer). The fields of named types do not count.
    pub(crate) fn is_newcomer(&self, describe: Describe) -> bool {
        // Use a separate describer, since describing `Mutex<User>` with this one would register `User`.
        let mut trial = Self::new(self.choices);
        describe(&mut trial);
        trial.has_met_newcomer
    }

    fn check_shape(&mut self, rust: TypeId, shape: Shape) -> Shape {
        if let Some(chosen) = self.choices.codecs.get(&rust)
            && !self.names.contains_key(&rust)
        {
            self.problems.push(format!(
                "`{}` has two codecs: the one built into tuplewire, and `{}` from {}; \
                 wrap it in a type of your own, or put `#[codec(with = ..)]` on the field",
                short_type_name(chosen.rust_name),
                (chosen.codec.name)(),
                chosen.site,
            ));
        }
        if shape.nesting() > MAX_NESTING {
            self.problems.push(format!("`{shape}` is nested more than {MAX_NESTING} levels deep; name a part of it"));
        }
        shape
    }

    /// A field of type `T`.
    pub fn field<T: Codec + ?Sized>(&mut self, name: &str) -> Field {
        Field::new(name, self.of::<T>())
    }

    /// A derived struct or enum.
    pub fn derived<T: ?Sized>(
        &mut self,
        declaration: &Declaration,
        arguments: &[String],
        body: fn(&mut Describer<'_>) -> Body,
    ) -> Shape {
        self.declare(binding_of::<T>(declaration), declaration, arguments, Recipe::Fields(body))
    }

    /// A type with `#[codec(with = C)]`.
    pub fn derived_with<T: 'static, C: CodecFor<T>>(
        &mut self,
        declaration: &Declaration,
        arguments: &[String],
    ) -> Shape {
        self.declare(binding_of::<T>(declaration), declaration, arguments, Recipe::Opaque(Erased::of::<T, C>()))
    }

    /// A type with `#[codec(transparent)]`, which has a name only if its codec is overridden.
    pub fn transparent<T: ?Sized>(
        &mut self,
        declaration: &Declaration,
        arguments: &[String],
        written: &str,
        skipped: &[&str],
        inner: fn(&mut Describer<'_>) -> Shape,
    ) -> Shape {
        let rust = typeid::of::<T>();
        if let Some(chosen) = self.choices.codecs.get(&rust) {
            return self.declare(binding_of::<T>(declaration), declaration, arguments, Recipe::Opaque(chosen.codec));
        }
        if !self.open_transparent.insert(rust) {
            let Declaration { name, site, .. } = declaration;
            self.problems.push(format!("`{name}` ({site}) contains itself, so it needs a name; remove `transparent`, or give it a stand-in with a name"));
            return Shape::Unknown;
        }
        let shape = inner(self);
        self.open_transparent.remove(&rust);
        let name = escaped(with_arguments(declaration.name, arguments));
        let other = self.transparent_shapes.get(&name).cloned();
        if name.len() <= MAX_NAME {
            let types = self.transparent.entry(name).or_default();
            types.current.insert(shape.clone());
            types.written.insert(written.to_owned());
            types.skipped.extend(skipped.iter().map(|field| (*field).to_owned()));
        }
        other.unwrap_or(shape)
    }

    /// A field of type `T` with `#[codec(with = C)]`.
    pub fn field_with<T: 'static, C: CodecFor<T> + 'static>(&mut self) -> Shape {
        let chosen_name = self.choices.field_names.get(&TypeId::of::<T>()).cloned();
        let subject = chosen_name.unwrap_or_else(|| short_type_name(type_name::<T>()));
        self.field_named::<T, C>(TypeId::of::<(T, C)>(), subject)
    }

    /// As [`field_with`](Self::field_with), for a type of this name. No other name may have the same `key`.
    pub(crate) fn field_named<T: 'static, C: CodecFor<T>>(&mut self, key: TypeId, subject: String) -> Shape {
        let codec = Erased::of::<T, C>();
        let name = format!("{}<{subject}>", head(&(codec.name)()));
        let binding = RustBinding { site: "a field".to_owned(), ..binding_of::<T>(&Declaration::of_the_library("")) };
        let pending =
            Pending { name, subject: Some(subject), id: None, aliases: &[], binding, recipe: Recipe::Opaque(codec) };
        self.enqueue(key, pending)
    }

    /// A named type that tuplewire itself gives a codec.
    pub(crate) fn builtin<T: ?Sized>(
        &mut self,
        name: &'static str,
        arguments: &[Shape],
        builtin: Builtin,
        body: fn(&mut Describer<'_>) -> Body,
    ) -> Shape {
        let arguments: Vec<_> = arguments.iter().map(Shape::to_string).collect();
        let binding = RustBinding { builtin: Some(builtin), ..binding_of::<T>(&Declaration::of_the_library(name)) };
        let name = with_arguments(name, &arguments);
        let pending = Pending { name, subject: None, id: None, aliases: &[], binding, recipe: Recipe::Fields(body) };
        // The name is not recorded under `T`'s own ID, since that would mean that `T` obeys overrides.
        self.enqueue(typeid::of::<fn(&T)>(), pending)
    }

    /// An overridden type that no derive has named.
    pub(crate) fn foreign(&mut self, rust: TypeId) -> Option<Shape> {
        let chosen = self.choices.codecs.get(&rust)?;
        let declaration = Declaration::of_the_library(interned(&short_type_name(chosen.rust_name)));
        let binding = RustBinding {
            rust,
            rust_name: chosen.rust_name,
            site: chosen.site.clone(),
            ..binding_of::<()>(&declaration)
        };
        Some(self.declare(binding, &declaration, &[], Recipe::Opaque(chosen.codec)))
    }

    fn declare(
        &mut self,
        mut binding: RustBinding,
        declaration: &Declaration,
        arguments: &[String],
        mut recipe: Recipe,
    ) -> Shape {
        if let Some(chosen) = self.choices.codecs.get(&binding.rust) {
            let is_generic = declaration.borrows || !arguments.is_empty();
            if is_generic && chosen.on_wire.may_have_lifetime() {
                self.problems.push(format!(
                    "`{}` has a lifetime, so `{}` from {} cannot be its codec; use an owned type",
                    chosen.rust_name,
                    (chosen.codec.name)(),
                    chosen.site,
                ));
            }
            recipe = Recipe::Opaque(chosen.codec);
            binding.ops = Some(chosen.ops);
        }
        let (name, id) = match self.choices.names.get(&binding.rust) {
            Some(name) => (name.to_owned(), None),
            None => (with_arguments(declaration.name, arguments), declaration.id),
        };
        self.enqueue(binding.rust, Pending { name, subject: None, id, aliases: declaration.aliases, binding, recipe })
    }

    fn enqueue(&mut self, key: TypeId, mut pending: Pending) -> Shape {
        if let Some(name) = self.names.get(&key) {
            return Shape::Named(name.clone());
        }
        if pending.name.len() > MAX_NAME {
            self.problems.push(format!("the name `{}` is longer than {MAX_NAME} bytes", pending.name));
        }
        pending.name = escaped(pending.name);
        self.names.insert(key, pending.name.clone());
        let shape = Shape::Named(pending.name.clone());
        self.pending.push(pending);
        shape
    }

    /// Describes the bodies of all the types named so far, and of those that they name.
    pub(crate) fn settle(&mut self) {
        while let Some(Pending { name, subject, id, aliases, mut binding, recipe }) = self.pending.pop() {
            let is_user_type = binding.builtin.is_none() && subject.is_none();
            let before = self.conversions.counts();
            let body = match recipe {
                Recipe::Fields(describe) => describe(self),
                Recipe::Opaque(codec) => {
                    binding.opaque = Some(codec.hooks);
                    Body::Opaque(Opaque {
                        subject: subject.unwrap_or_else(|| name.clone()),
                        codec: (codec.name)(),
                        kind: codec.kind,
                        carries: (codec.carries)(self),
                        omits: codec.omits.iter().map(|field| (*field).to_owned()).collect(),
                    })
                }
            };
            self.conversions.place_from(before, |(owner, _)| owner.clone_from(&name));
            let mut definition = Definition::new(name, body);
            definition.id = id.unwrap_or(definition.id);
            definition.aliases = aliases.iter().map(|alias| (*alias).to_owned()).collect();
            definition.is_user_type = is_user_type;
            definition.binding = Some(binding);
            self.definitions.push(definition);
        }
    }

    /// One definition for each Rust type, so names may repeat, and whatever was wrong.
    pub(crate) fn finish(mut self) -> (Vec<Definition>, Vec<String>) {
        self.settle();
        (self.definitions, self.problems)
    }
}

#[inline]
fn binding_of<T: ?Sized>(declaration: &Declaration) -> RustBinding {
    binding(typeid::of::<T>(), type_name::<T>(), declaration)
}

fn binding(rust: TypeId, rust_name: &'static str, declaration: &Declaration) -> RustBinding {
    RustBinding {
        rust,
        rust_name,
        site: declaration.site.to_owned(),
        borrows: declaration.borrows,
        ops: declaration.ops,
        builtin: None,
        opaque: None,
    }
}

fn with_arguments(name: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { name.to_owned() } else { format!("{name}<{}>", arguments.join(", ")) }
}
