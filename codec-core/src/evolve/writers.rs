//! The other versions that one reader's type can meet, and the plan for each.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::history::Pair;
use super::roots::Roots;
use super::rules::{Age, Resolution, resolve, resolve_with};
use super::{Change, Class, History, Losses, Plan, read_rewritten};
use crate::lock::{Lock, crosses_namespaces};
use crate::schema::{Definition, Header, Schema, Shape};
use crate::table::Table;
use crate::wire::Rules;
use crate::{Error, ErrorKind, Limits, Result};

/// A reader's type, and what its registry knows.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub schema: &'a Schema,
    pub history: &'a History,
    pub losses: &'a Losses,
    /// Whether the registry has a type of this root.
    pub is_registered: &'a dyn Fn(&Shape) -> bool,
    /// A reader in another language cannot.
    pub can_migrate: bool,
}

/// What a reader's root is with other shapes of the transparent types in it.
#[derive(Default)]
pub(crate) struct OtherRoots {
    pub roots: Vec<Shape>,
    /// The built-in generic types in them, which no lock file needs to have.
    pub generics: BTreeMap<String, Arc<Definition>>,
}

pub(crate) struct Writers {
    own: Roots,
    /// Only the headers that the history knows get in, so input cannot fill it.
    plans: Table<Header, Result<Arc<Plan>, String>>,
}

impl Writers {
    pub fn new(reader: &Schema, others: &OtherRoots, history: &History) -> Self {
        let known = |name: &str| match reader.defines(name) {
            true => Some(Arc::new(reader.part(&Shape::Named(name.to_owned())))),
            false => history.newest(name),
        };
        let define = |name: &str| {
            known(name).or_else(|| {
                let mut found = others.generics.clone();
                let find = |name: &str| {
                    // What a known type reaches comes with it, since the versions must belong together.
                    if let Some(schema) = known(name).filter(|_| !found.contains_key(name)) {
                        found.extend(schema.definitions().map(|it| (it.name.clone(), it.clone())));
                    }
                    found.get(name).cloned()
                };
                Schema::gather(Shape::Named(name.to_owned()), find).ok().map(Arc::new)
            })
        };
        let own = Roots::new(others.roots.iter().chain([&reader.root]), &history.lineages, &define);
        Self { own, plans: Table::new(0) }
    }

    /// The plan for a header that has been met before.
    #[inline]
    pub fn known_plan(&self, header: Header) -> Option<&Arc<Plan>> {
        self.plans.get(header)?.as_ref().ok()
    }

    /// `None` if the header is not that of a known version of the reader's type.
    pub fn plan(&self, header: Header, reading: Reading<'_>) -> Option<Result<&Arc<Plan>>> {
        let plan = match self.plans.get(header) {
            Some(plan) => plan,
            None => {
                let plan = self.compile(header, reading)?;
                self.plans.get_or_insert(header, || plan.map(|resolution| Arc::new(resolution.plan)))
            }
        };
        Some(plan.as_ref().map_err(|refusal| Error::new(ErrorKind::Incompatible, refusal)))
    }

    /// What differs for the reader, if it has a plan for the header.
    pub fn changes(&self, header: Header, reading: Reading<'_>) -> Option<Result<Vec<Change>, String>> {
        Some(self.compile(header, reading)?.map(|resolution| resolution.changes))
    }

    /// Whether the header may be that of a version which was not looked for, since there are too many.
    pub fn has_too_many(&self, header: Header, history: &History) -> bool {
        self.own.has_too_many(header, &history.effort)
    }

    fn compile(&self, header: Header, reading: Reading<'_>) -> Option<Result<Resolution, String>> {
        if reading.history.namesake(header, reading.schema).is_some() {
            return None;
        }
        let own = self.own.find(header, &reading.history.effort).map(|found| found.schema);
        let is_own = own.is_some();
        let writer = own.or_else(|| replaced_composition(header, reading))?;
        // The rules alone might read it too, and would give another value than Rust's.
        if !reading.can_migrate && reading.history.is_migrated(&writer) {
            return Some(Err(format!(
                "the message holds a version of `{}` ({header}) that needs a migration, which only Rust can run; have a \
                 Rust program read it and write it again",
                writer.root
            )));
        }
        let pair = reading.history.pair(&writer, reading.schema);
        let resolved = |age| {
            let resolution = resolve_with(&pair.writer, &pair.reader, age, reading.losses, &pair.migrations);
            (is_own || resolution.roots_fit).then(|| accept(resolution, &pair, age))
        };
        match resolved(pair.age) {
            Some(Ok(resolution)) => Some(Ok(resolution)),
            // A schema that arrives at run time is most often the newer one, though no lock file says so.
            refusal if pair.is_learned && pair.age != Age::Older => {
                resolved(Age::Older).filter(Result::is_ok).or(refusal)
            }
            refusal => refusal,
        }
    }
}

/// A composition has no name to know it by, so the reader stands for any that is not in use beside it.
fn replaced_composition(header: Header, reading: Reading<'_>) -> Option<Arc<Schema>> {
    let found = reading.history.composition(header)?;
    let root = found.root?;
    let are_both_current =
        |lock: &Lock| [root, &reading.schema.root].map(|it| lock.compositions.contains(it)) == [true; 2];
    let is_replaced = !(reading.is_registered)(root) && !reading.history.locks().any(are_both_current);
    (is_replaced && !crosses_namespaces(&reading.history.lineages, &found.schema, reading.schema))
        .then_some(found.schema)
}

/// A reader that can still be mended refuses a breaking change at once, and not only when a message happens to reach it.
fn accept(resolution: Resolution, Pair { writer, reader, .. }: &Pair, age: Age) -> Result<Resolution, String> {
    let Resolution { plan, changes, .. } = &resolution;
    let is_refused = match age {
        Age::Older => plan.refuses_all(),
        Age::Newer | Age::Unknown => changes.iter().any(|change| change.refuses_all()),
    };
    if !is_refused {
        return Ok(resolution);
    }
    let listed = changes.iter().filter(|change| change.class != Class::Compatible);
    Err(format!(
        "the message has the fingerprint {:010x}, a version of `{}` that this binary ({:010x}) cannot read. From that version to this:{}",
        writer.header().fingerprint,
        writer.root,
        reader.header().fingerprint,
        listed.map(|change| format!("\n- {change}")).collect::<String>(),
    ))
}

/// What a newer reader makes of a body before it reads it, for code whose schemas have no Rust type.
///
/// # Errors
/// If the change is breaking, or the body is damaged.
pub fn evolve_body(writer: &Schema, reader: &Schema, body: &[u8], limits: Limits) -> Result<Vec<u8>> {
    rewritten(&Pair::bare(writer, reader, Age::Newer), body, limits)
}

/// As [`evolve_body`], for a reader that is older than the writer.
///
/// # Errors
/// If the reader cannot represent the value, or the body is damaged.
pub fn body_for_older(writer: &Schema, reader: &Schema, body: &[u8], limits: Limits) -> Result<Vec<u8>> {
    rewritten(&Pair::bare(writer, reader, Age::Older), body, limits)
}

fn rewritten(pair: &Pair, body: &[u8], limits: Limits) -> Result<Vec<u8>> {
    let resolution = resolve(&pair.writer, &pair.reader, pair.age, &Losses::unreported());
    let Resolution { plan, .. } =
        accept(resolution, pair, pair.age).map_err(|refusal| Error::new(ErrorKind::Incompatible, refusal))?;
    read_rewritten(&plan, body, &[], Rules::bare(limits), |source| Ok(source.take(source.rest.len())?.to_vec()))
}
