//! What some lock files know of the writers of messages.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use super::Migrations;
use super::combinations::Effort;
use super::roots::{Found, Roots};
use super::rules::Age;
use crate::btree::CollectBTree;
use crate::lock::{Lineage, Lock, Version};
use crate::names::head;
use crate::schema::{Header, Schema, Shape, Transparent};

/// Every version in some lock files.
pub struct History {
    pub(super) lineages: Vec<Arc<Lineage>>,
    /// How many of the files were given at the start. Those after them were learned at run time.
    given: usize,
    versions: HashMap<Header, Arc<Schema>>,
    /// The compositions that the files list.
    compositions: OnceLock<Roots>,
    pub(super) effort: Effort,
    pub(crate) migrations: Migrations,
}

/// A writer's and a reader's schema, with the identities that one lock file gives their members.
pub(super) struct Pair {
    pub writer: Schema,
    pub reader: Schema,
    pub age: Age,
    /// Whether the writer's schema was learned at run time.
    pub is_learned: bool,
    pub migrations: Migrations,
}

impl Pair {
    /// Two schemas that no lock file speaks of.
    pub fn bare(writer: &Schema, reader: &Schema, age: Age) -> Self {
        Self {
            writer: writer.clone(),
            reader: reader.clone(),
            age,
            is_learned: false,
            migrations: Migrations::default(),
        }
    }
}

impl History {
    /// Indexes the versions in `locks`.
    pub fn new(locks: Vec<Lock>) -> Self {
        let given = locks.len();
        Self::of(locks.into_iter().map(Lineage::new).map(Arc::new).collect(), given, Migrations::default())
    }

    /// This history, and some texts that were learned at run time.
    pub(crate) fn with_learned(&self, learned: &[Arc<Lineage>]) -> Self {
        Self::of([&self.lineages, learned].concat(), self.given, self.migrations.clone())
    }

    fn of(lineages: Vec<Arc<Lineage>>, given: usize, migrations: Migrations) -> Self {
        let locks = || lineages.iter().map(|lineage| &lineage.lock);
        let messages = locks().flat_map(|lock| lock.messages.clone());
        let versions = messages.chain(locks().flat_map(Lock::versions).map(|it| (it.header, it.schema.clone())));
        let versions = versions.collect();
        Self { lineages, given, versions, compositions: OnceLock::new(), effort: Effort::new(), migrations }
    }

    /// The text that describes `schema` to a reader, with what the files know of its other versions.
    pub fn text_of(&self, schema: &Schema) -> String {
        self.describing(schema, BTreeMap::new()).to_string()
    }

    /// That text before it is written out. `transparent` has the types that the root holds outside any named type.
    pub(crate) fn describing(&self, schema: &Schema, transparent: BTreeMap<String, Transparent>) -> Lock {
        let names = transparent.keys().cloned().collect_btree();
        let excerpts = self.lineages.iter().rev().map(|lineage| lineage.excerpt(schema, &names));
        let mut text = excerpts.reduce(|all, next| all.unite(&next)).unwrap_or_default().describing(schema);
        for (name, today) in transparent {
            let recorded = text.transparent.entry(name).or_default();
            *recorded = Transparent { earlier: &(&recorded.earlier | &recorded.current) - &today.current, ..today };
        }
        text
    }

    /// The schema that has this header, if it is a version of a type or a composition in the files.
    pub fn schema(&self, header: Header) -> Option<Arc<Schema>> {
        self.versions.get(&header).cloned().or_else(|| Some(self.composition(header)?.schema))
    }

    /// The version of `root` that has this header. `define` gives the schemas of names that the files lack.
    pub fn schema_as(
        &self,
        root: &Shape,
        header: Header,
        define: impl Fn(&str) -> Option<Arc<Schema>>,
    ) -> Option<Arc<Schema>> {
        let roots = Roots::new([root], &self.lineages, &|name| self.newest(name).or_else(|| define(name)));
        Some(roots.find(header, &self.effort)?.schema)
    }

    /// The name of a type or a composition in the files that has this ID.
    pub fn name_with_id(&self, id: u32) -> Option<String> {
        let named = self.versions.iter().filter(|(header, _)| header.id == id).map(|(_, schema)| &schema.root);
        named.min().or_else(|| self.compositions().with_id(id)).map(Shape::to_string)
    }

    pub(crate) fn headers(&self) -> impl Iterator<Item = Header> {
        self.versions.keys().copied()
    }

    /// The shapes that a transparent type has in the files, apart from `own`.
    pub(crate) fn other_shapes(&self, name: &str, own: &Shape) -> BTreeSet<&Shape> {
        let recorded = self.locks().filter_map(|lock| lock.transparent.get(name));
        // What is current beside `own` belongs to another type of the same name.
        let shapes = recorded.flat_map(|it| it.current.iter().filter(|_| !it.current.contains(own)).chain(&it.earlier));
        shapes.filter(|shape| *shape != own).collect_btree()
    }

    /// Whether a transparent type of this name has travelled as `shape`.
    pub(crate) fn was_transparent(&self, name: &str, shape: &Shape) -> bool {
        self.locks()
            .filter_map(|lock| lock.transparent.get(name))
            .any(|it| it.current.contains(shape) || it.earlier.contains(shape))
    }

    /// What replaced `root`, then what replaced that, and so on.
    pub(crate) fn heirs<'a>(&'a self, mut root: &'a Shape) -> Vec<&'a Shape> {
        let mut heirs = Vec::new();
        let mut seen = BTreeSet::new();
        while let Some(heir) = self.locks().find_map(|lock| lock.replaced.get(root)).filter(|heir| seen.insert(*heir)) {
            heirs.push(heir);
            root = heir;
        }
        heirs
    }

    /// If the message is of another type that has or had the reader's name: what the earlier of the two is called now.
    pub(crate) fn namesake(&self, header: Header, reader: &Schema) -> Option<&str> {
        let definition = reader.root_definition()?;
        self.versions.get(&header).filter(|writer| writer.root == reader.root)?;
        let renamed = |header| self.locks().find_map(|lock| lock.version(&definition.name, header)?.renamed.as_deref());
        let theirs = renamed(header);
        let ours = renamed(reader.header());
        let has_returned = |name: &&str| definition.aliases.iter().any(|alias| alias == head(name));
        theirs.or(ours).filter(|name| theirs != ours && !has_returned(name))
    }

    /// Whether one of the given files says that a migration reads this schema, or a part of it.
    pub(super) fn is_migrated(&self, schema: &Schema) -> bool {
        let mut open = schema.root.names();
        let mut seen = BTreeSet::new();
        while let Some(name) = open.pop() {
            let header = schema.part(&Shape::Named(name.to_owned())).header();
            let definition = schema.definition(name);
            match self.locks().take(self.given).find_map(|lock| lock.version(name, header)) {
                Some(version) if version.migrated.is_some() => return true,
                // A user's type would itself be marked if a part of it were migrated, so its parts need no look.
                Some(_) if definition.is_user_type => {}
                _ => open.extend(definition.uses().iter().map(String::as_str).filter(|used| seen.insert(*used))),
            }
        }
        false
    }

    pub(super) fn composition(&self, header: Header) -> Option<Found<'_>> {
        self.compositions().find(header, &self.effort)
    }

    fn compositions(&self) -> &Roots {
        self.compositions.get_or_init(|| {
            let roots: BTreeSet<_> = self.locks().flat_map(Lock::roots).collect_btree();
            Roots::new(roots, &self.lineages, &|name| self.newest(name))
        })
    }

    pub(super) fn locks(&self) -> impl Iterator<Item = &Lock> {
        self.lineages.iter().map(|lineage| &lineage.lock)
    }

    pub(super) fn newest(&self, name: &str) -> Option<Arc<Schema>> {
        self.locks().find_map(|lock| Some(lock.types.get(name)?.all().next()?.schema.clone()))
    }

    /// The newest version of a type in the last file that has it.
    pub(crate) fn last_learned(&self, name: &str) -> Option<Arc<Schema>> {
        self.lineages.iter().rev().find_map(|it| Some(it.lock.types.get(name)?.all().next()?.schema.clone()))
    }

    /// Identities mean nothing outside their file, so one file decides: the one that knows most of both sides.
    pub(super) fn pair(&self, writer: &Schema, reader: &Schema) -> Pair {
        let rank = |(_, lineage): &(usize, &Arc<Lineage>)| (known(lineage, writer), known(lineage, reader));
        let Some((position, lineage)) = self.lineages.iter().enumerate().max_by_key(rank) else {
            return Pair::bare(writer, reader, Age::Unknown);
        };
        let is_learned = position >= self.given;
        let united = if is_learned { self.united_with_own(lineage, writer, reader) } else { None };
        let lineage = united.as_ref().unwrap_or(lineage);
        Pair {
            writer: lineage.as_writer(writer),
            reader: lineage.as_reader(reader),
            age: age(lineage, writer, reader),
            is_learned,
            migrations: self.migrations.identified(lineage),
        }
    }

    /// A writer on another branch, or without a lock file, lacks the reader's version. Only the reader's own file then
    /// knows of a rename whose alias has gone.
    fn united_with_own(&self, learned: &Lineage, writer: &Schema, reader: &Schema) -> Option<Lineage> {
        let own = self.lineages[..self.given].iter().max_by_key(|own| known(own, reader))?;
        let excerpt = |lineage: &Lineage, schema| lineage.excerpt(schema, &BTreeSet::new());
        (known(own, reader) > known(learned, reader))
            .then(|| Lineage::new(excerpt(own, reader).unite(&excerpt(learned, writer))))
    }
}

/// How many of the types in `schema` the file has in that version.
fn known(lineage: &Lineage, schema: &Schema) -> usize {
    schema.definitions().filter(|definition| lineage.recorded(definition, schema).is_some()).count()
}

fn age(lineage: &Lineage, writer: &Schema, reader: &Schema) -> Age {
    let written: BTreeSet<_> = writer
        .definitions()
        .filter_map(|it| lineage.recorded(it, writer))
        .map(|version| version.header)
        .collect_btree();
    // For each type, whether the reader's version is the older one. Types whose two versions have alternated go into
    // `latest_orders`, which decides only if `orders` is empty.
    let mut orders = BTreeSet::new();
    let mut latest_orders = BTreeSet::new();
    for definition in reader.definitions().filter(|definition| definition.is_user_type) {
        let Some(own) = lineage.recorded(definition, reader) else { return Age::Unknown };
        let newest_first = lineage.versions(definition);
        let ours = newest_first.iter().position(|version| version.header == own.header);
        let theirs = newest_first.iter().position(|version| written.contains(&version.header));
        if let Some((ours, theirs)) = ours.zip(theirs)
            && !written.contains(&own.header)
        {
            if lineage.lock.are_siblings(own, newest_first[theirs]) {
                return Age::Unknown;
            }
            let orders = if have_alternated(own, newest_first[theirs]) { &mut latest_orders } else { &mut orders };
            orders.insert(ours > theirs);
        }
    }
    let orders = if orders.is_empty() { latest_orders } else { orders };
    match (orders.contains(&true), orders.contains(&false)) {
        (true, false) => Age::Older,
        (false, false) if lineage.lock.has_retired(&reader.root, &writer.root) => Age::Older,
        (false, _) => Age::Newer,
        (true, true) => Age::Unknown,
    }
}

/// Whether a change was undone, so that each of two versions has been the older one.
fn have_alternated(a: &Version, b: &Version) -> bool {
    let preceded = |first: &Version, second: &Version| {
        first.releases.first().zip(second.releases.last()).is_some_and(|(first, second)| first < second)
    };
    preceded(a, b) && preceded(b, a)
}
