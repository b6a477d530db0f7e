//! Describes the chosen types and refuses those that cannot stand together.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::linked::LinkedType;
use super::{Entry, markers, strict};
use crate::codec::{Choices, ChosenCodec, Conversions, Describe, Describer, Root};
use crate::schema::{Definition, ErasedOps, OpaqueKind, RustBinding, Schema, Shape, Transparent};
use crate::wire::Policy;
use crate::{Error, ErrorKind, warn_at_start};

pub(super) type Definitions = BTreeMap<String, Arc<Definition>>;

/// What a registry knows when it is built.
pub(super) struct Catalog {
    pub definitions: Definitions,
    /// Of several Rust types with one schema, the earliest is what `decode_any` makes.
    pub entries: Vec<Entry>,
    pub transparent: BTreeMap<String, Transparent>,
    /// The built-in types that the user has also registered.
    pub chosen_builtins: HashSet<TypeId>,
    pub conversions: Conversions,
}

pub(crate) fn builtin_roots() -> Vec<Root> {
    macro_rules! roots {
        ($($rust:ty),*) => { vec![$(Root::of::<$rust>()),*] };
    }
    let numbers = roots!((), bool, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);
    let others =
        roots!(char, String, &'static str, Vec<u8>, Duration, SystemTime, IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr);
    [numbers, others, crate::native::roots()].concat()
}

struct Described {
    rust: TypeId,
    rust_name: &'static str,
    describe: Option<Describe>,
    shape: Shape,
    ops: ErasedOps,
    rank: Rank,
    /// Such a type, as `Vec<Url>`, may refuse values of its twin.
    is_newcomer: bool,
}

impl Described {
    /// Owned before borrowed and plain before elaborate, whatever the order of registration.
    fn preference(&self) -> impl Ord + use<> {
        let name = if self.rank == Rank::Builtin { "" } else { self.rust_name };
        let is_recoded = matches!(self.ops, ErasedOps::Recode(_));
        (self.rank, is_recoded, name.contains(['&', '\'']), self.is_newcomer, name.len(), name)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Builtin,
    /// It has a named stand-in, whose messages it validates.
    Converted,
    Chosen,
    Transparent,
}

pub(super) fn catalog(
    policy: &Policy,
    choices: &Choices,
    roots: &[Root],
    overrides: &[ChosenCodec],
) -> (Catalog, Vec<Error>) {
    let mut describer = Describer::new(choices);
    let builtins = builtin_roots();
    let ranked = roots.iter().map(|root| (root, if root.transparent { Rank::Transparent } else { Rank::Chosen }));
    let mut described: Vec<_> = (builtins.iter().map(|root| (root, Rank::Builtin)).chain(ranked))
        .map(|(root, rank)| Described {
            rust: (root.rust)(),
            rust_name: (root.rust_name)(),
            describe: Some(root.describe),
            shape: (root.describe)(&mut describer),
            ops: root.ops,
            rank,
            is_newcomer: describer.is_newcomer(root.describe),
        })
        .collect();
    name_overridden_types(&mut describer, overrides);
    describer.settle();
    let transparent = describer.transparent_types().clone();
    let conversions = std::mem::take(&mut describer.conversions);
    for root in described.iter_mut().filter(|root| root.rank != Rank::Builtin && matches!(root.shape, Shape::Named(_)))
    {
        if conversions.leaves.iter().any(|it| it.rust == root.rust && it.place.is_none()) {
            root.rank = Rank::Converted;
        }
    }
    let (mut all, mut problems) = describer.finish();
    markers::record(&mut all, choices);
    warn_of_fields_on_the_fallback(&all, choices);
    problems.extend(clashing_codecs(overrides));

    let all: Vec<_> = all.into_iter().map(Arc::new).collect();
    let definitions = by_name(&all, &mut problems);
    problems.extend(clashing_ids(&definitions));
    described.extend(all.iter().filter(|definition| definition.is_user_type).filter_map(|definition| {
        let RustBinding { rust, rust_name, ops, .. } = *definition.binding.as_ref()?;
        Some(Described {
            rust,
            rust_name,
            describe: None,
            shape: Shape::Named(definition.name.clone()),
            ops: ops?,
            rank: Rank::Chosen,
            is_newcomer: false,
        })
    }));
    described.sort_by_key(Described::preference);

    let own: HashMap<_, _> = all.iter().filter(|it| it.is_user_type).map(|it| (binding(it).rust, it)).collect();
    let mut seen = HashSet::new();
    let mut entries = Vec::new();
    for Described { rust, describe, shape, ops, rank, .. } in
        described.into_iter().filter(|root| seen.insert(root.rust))
    {
        // A view keeps its own defaults and aliases, though another type has its name.
        let find = |name: &str| own.get(&rust).copied().filter(|it| it.name == name).or(definitions.get(name)).cloned();
        match Schema::gather(shape, find) {
            Ok(schema) => entries.push(Entry::new(rust, describe, schema, Some(ops), rank != Rank::Builtin)),
            Err(problem) => problems.push(problem),
        }
    }
    problems.sort();
    problems.dedup();
    let mut errors: Vec<_> = problems.iter().map(|problem| Error::new(ErrorKind::Registration, problem)).collect();
    errors.extend(strict::refusal(policy, &definitions));
    let chosen: HashSet<_> = roots.iter().map(|root| (root.rust)()).collect();
    let chosen_builtins = builtins.iter().map(|root| (root.rust)()).filter(|rust| chosen.contains(rust)).collect();
    (Catalog { definitions, entries, transparent, chosen_builtins, conversions }, errors)
}

/// An overridden type takes its name from its derive if it has one, and else from Rust.
fn name_overridden_types(describer: &mut Describer<'_>, overrides: &[ChosenCodec]) {
    for chosen in overrides {
        let derived = || inventory::iter::<LinkedType>.into_iter().find(|linked| (linked.root.rust)() == chosen.rust());
        if (chosen.codec.subject)(describer).is_none()
            && let Some(linked) = derived()
        {
            (linked.root.describe)(describer);
        }
    }
    describer.settle();
    for chosen in overrides {
        describer.foreign(chosen.rust());
    }
}

/// A field's codec is named after the Rust name of its type. A chosen name replaces that only where two would clash,
/// since the name is part of the fingerprint.
pub(super) fn names_against_clashes(choices: &Choices, roots: &[Root]) -> HashMap<TypeId, String> {
    if choices.names.is_empty() {
        return HashMap::new();
    }
    let mut describer = Describer::new(choices);
    for root in roots {
        (root.describe)(&mut describer);
    }
    let mut types_by_name = HashMap::<_, HashSet<_>>::new();
    for definition in describer.finish().0.iter().filter(|definition| is_of_a_field(definition)) {
        types_by_name.entry(definition.name.clone()).or_default().insert(binding(definition).rust);
    }
    let clashing = types_by_name.into_values().filter(|types| types.len() > 1).flatten();
    clashing.filter_map(|rust| Some((rust, choices.names.get(&rust)?.clone()))).collect()
}

fn is_of_a_field(definition: &Definition) -> bool {
    !definition.is_user_type && definition.opaque().is_some()
}

fn warn_of_fields_on_the_fallback(all: &[Definition], choices: &Choices) {
    for part in
        all.iter().filter(|it| is_of_a_field(it) && it.opaque().is_some_and(|it| it.kind == OpaqueKind::Fallback))
    {
        let Some(chosen) = choices.codecs.get(&binding(part).rust).filter(|it| it.codec.kind != OpaqueKind::Fallback)
        else {
            continue;
        };
        let codec = (chosen.codec.name)();
        for holder in all {
            for (variant, field) in
                holder.body().fields().filter(|(_, field)| field.shape.names().contains(&&*part.name))
            {
                warn_at_start(format_args!(
                    "`{}{}` has `#[codec(serde)]`, so `{codec}` from {} does not write it; put `#[codec(with = {codec})]` \
                     in its place, which cannot read the field's stored bytes",
                    holder.name,
                    field.step(variant),
                    chosen.site,
                ));
            }
        }
    }
}

fn clashing_codecs(overrides: &[ChosenCodec]) -> Vec<String> {
    let mut first_for: HashMap<TypeId, &ChosenCodec> = HashMap::new();
    let mut problems = Vec::new();
    for chosen in overrides {
        let ChosenCodec { rust_name, site, .. } = chosen;
        let first = *first_for.entry(chosen.rust()).or_insert(chosen);
        let name = (chosen.codec.name)();
        let first_name = (first.codec.name)();
        if chosen.codec.rust_name != first.codec.rust_name {
            let first_site = &first.site;
            problems.push(format!(
                "`{rust_name}` has two codecs: `{first_name}` from {first_site}, and `{name}` from {site}; keep one"
            ));
        }
    }
    problems
}

fn binding(definition: &Definition) -> &RustBinding {
    definition.binding.as_ref().expect("a described type is in this binary")
}

fn place(definition: &Definition) -> String {
    format!("`{}` ({})", binding(definition).rust_name, binding(definition).site)
}

/// Several Rust types may share a name if they are one generic type, or views of one owned type.
fn by_name(all: &[Arc<Definition>], problems: &mut Vec<String>) -> Definitions {
    let mut sorted: Vec<_> = all.iter().collect();
    sorted.sort_by_key(|it| (binding(it).borrows, binding(it).ops.is_none(), binding(it).rust_name));
    let mut definitions = Definitions::new();
    for definition in sorted {
        let first = definitions.entry(definition.name.clone()).or_insert_with(|| definition.clone());
        let ours = binding(definition);
        let theirs = binding(first);
        let generic = |binding: &RustBinding| crate::names::head(binding.rust_name);
        let related = ours.rust == theirs.rust
            || ours.borrows
            || ours.builtin.is_some()
            || (definition.opaque().is_none() && ours.site == theirs.site && generic(ours) == generic(theirs));
        if !related || (definition.digest(), definition.id) != (first.digest(), first.id) {
            let fix = match definition.opaque().filter(|_| is_of_a_field(definition) && ours.rust != theirs.rust) {
                Some(opaque) => format!(
                    "give the fields of the newer of them a `name = \"..\"` beside their codec, or name it with \
                     `register_with_as::<T, {}>(name)`",
                    opaque.codec
                ),
                None => "give one `#[codec(name = \"..\")]`, put its crate or module in a `tuplewire::namespace!(\"..\")`, \
                         rename it with `register_as::<T>(name)` or `register_with_as`, or leave its crate out with `linked_from`"
                    .to_owned(),
            };
            let name = &definition.name;
            problems.push(format!("two types are named `{name}`: {} and {}; {fix}", place(first), place(definition)));
        }
    }
    definitions
}

fn clashing_ids(definitions: &Definitions) -> Vec<String> {
    let mut first_with = HashMap::new();
    let clashes = definitions.values().filter(|definition| definition.is_user_type).filter_map(|definition| {
        let first = first_with.insert(definition.id, definition)?;
        Some(format!(
            "two types have the ID {}: {} and {}; give one another `#[codec(id = N)]` or `#[codec(name = \"..\")]`, \
             rename it with `register_as::<T>(name)`, or leave its crate out with `linked_from`",
            definition.id,
            place(first),
            place(definition),
        ))
    });
    clashes.collect()
}
