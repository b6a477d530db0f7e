//! The schemas that a message of some root may have been written with, found by its header.
//!
//! A named root's versions are in the lock files, and are indexed by header. Those of a composition, such as
//! `Vec<Person>`, are not. It is spelled with each name that its parts have had, which gives its IDs, and
//! `combinations` searches the parts' versions for the fingerprint.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::combinations::{Candidate, Combinations, Effort, Search, digits};
use crate::btree::CollectBTree;
use crate::lock::Lineage;
use crate::names::{arguments, head};
use crate::schema::{Definition, Header, Schema, Shape, id_of};

/// The most bytes in the spellings of compositions by former names, beyond one spelling for each.
const MAX_SPELLED: usize = 1 << 20;

/// Gives the schema that a name in a root has now.
pub(super) type Define<'a> = &'a dyn Fn(&str) -> Option<Arc<Schema>>;

/// The versions of some roots.
#[derive(Default)]
pub(super) struct Roots {
    named: HashMap<Header, Arc<Schema>>,
    /// By their ID, each with the root that it is a spelling of.
    composed: HashMap<u32, Vec<(Arc<Shape>, Combinations)>>,
}

/// A writer's schema, and the root whose version it is. That root is missing for a named type.
pub(super) struct Found<'a> {
    pub schema: Arc<Schema>,
    pub root: Option<&'a Shape>,
}

impl Roots {
    pub fn new<'a>(roots: impl IntoIterator<Item = &'a Shape>, lineages: &[Arc<Lineage>], define: Define<'_>) -> Self {
        let mut builder = Builder { lineages, define, versions: HashMap::new(), spelled: 0, roots: Self::default() };
        for root in roots {
            builder.add(root);
        }
        builder.roots
    }

    pub fn find(&self, header: Header, effort: &Effort) -> Option<Found<'_>> {
        if let Some(schema) = self.named.get(&header) {
            return Some(Found { schema: schema.clone(), root: None });
        }
        self.composed.get(&header.id)?.iter().find_map(|(root, spelling)| match spelling.find(header, effort) {
            Search::Found(schema) => Some(Found { schema: Arc::new(schema), root: Some(root) }),
            Search::Absent | Search::TooMany => None,
        })
    }

    /// A composition with this ID.
    pub fn with_id(&self, id: u32) -> Option<&Shape> {
        self.composed.get(&id)?.first().map(|(_, spelling)| &spelling.root)
    }

    /// Whether the search for this header gave up.
    pub fn has_too_many(&self, header: Header, effort: &Effort) -> bool {
        let mut spellings = self.composed.get(&header.id).into_iter().flatten();
        spellings.any(|(_, spelling)| matches!(spelling.find(header, effort), Search::TooMany))
    }
}

/// The versions of one type, in a list for each name that it has had. Today's name is first.
type Versions = Vec<Arc<[Candidate]>>;

struct Builder<'a> {
    lineages: &'a [Arc<Lineage>],
    define: Define<'a>,
    versions: HashMap<String, Versions>,
    spelled: usize,
    roots: Roots,
}

impl Builder<'_> {
    fn add(&mut self, root: &Shape) {
        match root {
            Shape::Named(name) => {
                let versions = self.versions_of(name);
                let schemas = versions.iter().flat_map(|list| list.iter()).map(|it| it.schema.clone());
                self.roots.named.extend(schemas.map(|schema| (schema.header(), schema)));
            }
            _ => self.compose(root, &BTreeMap::new()),
        }
        // A lock file has `Result<Person, Fault>` only if it was registered, so its versions are also composed from
        // those of its arguments.
        let generics = self.generics_in(root);
        if !generics.is_empty() {
            self.compose(root, &generics);
        }
    }

    fn generics_in(&self, root: &Shape) -> BTreeMap<String, Arc<Definition>> {
        let mut generics = BTreeMap::new();
        let mut open: Vec<_> = root.names().into_iter().map(str::to_owned).collect();
        while let Some(name) = open.pop() {
            let definition = (self.define)(&name).and_then(|schema| schema.root_definition().cloned());
            if let Some(generic) = definition.filter(|it| it.is_built_in_generic() && !generics.contains_key(&name)) {
                open.extend(generic.uses().iter().cloned());
                generics.insert(name, generic);
            }
        }
        generics
    }

    /// Adds a spelling of `root` for each choice of names for its parts.
    fn compose(&mut self, root: &Shape, generics: &BTreeMap<String, Arc<Definition>>) {
        let in_generics = generics.values().flat_map(|generic| generic.uses()).map(String::as_str);
        let names: BTreeSet<_> =
            root.names().into_iter().chain(in_generics).filter(|name| !generics.contains_key(*name)).collect_btree();
        let versions: Vec<_> = names.iter().map(|name| self.versions_of(name)).collect();
        let count = versions.iter().fold(1usize, |count, lists| count.saturating_mul(lists.len()));
        let shared_root = Arc::new(root.clone());
        for number in 0..count {
            if number > 0 && self.spelled > MAX_SPELLED {
                return;
            }
            let choice = digits(number, versions.iter().map(Vec::len));
            let parts: Vec<_> = versions.iter().zip(choice).map(|(lists, position)| lists[position].clone()).collect();
            let former = names.iter().copied().zip(parts.iter().map(|list| list[0].schema.root.to_string())).collect();
            let spelling = Spelling { former, generics };
            let spelled = spelling.shape(root);
            let text = spelled.to_string();
            self.spelled += if number > 0 { text.len() } else { 0 };
            let generics = generics.values().map(|generic| Arc::new(spelling.definition(generic))).collect();
            let combinations = Combinations::new(spelled, generics, parts);
            self.roots.composed.entry(id_of(&text)).or_default().push((shared_root.clone(), combinations));
        }
    }

    fn versions_of(&mut self, name: &str) -> Versions {
        let Self { lineages, define, versions, .. } = self;
        let collect = || define(name).map_or_else(Vec::new, |own| versions_by_name(lineages, own));
        versions.entry(name.to_owned()).or_insert_with(collect).clone()
    }
}

fn versions_by_name(lineages: &[Arc<Lineage>], own: Arc<Schema>) -> Versions {
    let Some(definition) = own.root_definition().cloned() else { return Vec::new() };
    let mut by_name = BTreeMap::<_, BTreeMap<Header, Candidate>>::new();
    let mut add = |schema: &Arc<Schema>, header, releases: &mut dyn Iterator<Item = (usize, u32)>| {
        let name = schema.root.to_string();
        let list = by_name.entry((name != definition.name, name)).or_default();
        let new = || Candidate { schema: schema.clone(), releases: Vec::new() };
        list.entry(header).or_insert_with(new).releases.extend(releases);
    };
    for (lock, lineage) in lineages.iter().enumerate() {
        for version in lineage.versions(&definition) {
            add(&version.schema, version.header, &mut version.releases.iter().map(|release| (lock, *release)));
        }
    }
    add(&own, own.header(), &mut std::iter::empty());
    by_name.into_values().map(|list| list.into_values().collect()).collect()
}

/// One name for each part of a composition.
struct Spelling<'a> {
    former: HashMap<&'a str, String>,
    generics: &'a BTreeMap<String, Arc<Definition>>,
}

impl Spelling<'_> {
    fn shape(&self, shape: &Shape) -> Shape {
        shape.renamed(&|name| self.name(name))
    }

    fn name(&self, name: &str) -> String {
        if !self.generics.contains_key(name) {
            return self.former.get(name).map_or(name, String::as_str).to_owned();
        }
        let spell = |argument: &str| argument.parse().map_or(argument.to_owned(), |it| self.shape(&it).to_string());
        format!("{}<{}>", head(name), arguments(name).map(spell).collect::<Vec<_>>().join(", "))
    }

    fn definition(&self, generic: &Definition) -> Definition {
        let mut body = generic.body().clone();
        for field in body.fields_mut() {
            field.shape = self.shape(&field.shape);
        }
        let mut definition = Definition::new(self.name(&generic.name), body);
        definition.is_user_type = false;
        definition
    }
}
