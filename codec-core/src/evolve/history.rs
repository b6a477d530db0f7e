//! The writers' schemas that lock files make known.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use super::{Class, Losses, Plan, is_same_type, rules};
use crate::lock::Lock;
use crate::names::head;
use crate::schema::{Definition, Header, Schema, Shape};
use crate::table::Table;
use crate::{Error, ErrorKind, Result};

/// The most versions of one composition, such as `(A, B)`, which has one for each pair of theirs.
const MAX_COMBINATIONS: usize = 4096;

/// Every version in some lock files.
pub struct History {
    /// Under the version's name without type arguments, and under each alias.
    by_name: HashMap<String, Vec<Arc<Schema>>>,
    names: HashMap<Header, String>,
}

impl History {
    /// Indexes the versions in `locks`.
    pub fn new(locks: Vec<Lock>) -> Self {
        let (mut by_name, mut names) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for version in locks.iter().flat_map(Lock::versions) {
            names.insert(version.header, version.definition.name.clone());
            for name in known_as(&version.definition) {
                by_name.entry(name.to_owned()).or_default().push(version.schema.clone());
            }
        }
        Self { by_name, names }
    }

    /// The name of the type that has a version with this header.
    pub fn name_of(&self, header: Header) -> Option<&str> {
        self.names.get(&header).map(String::as_str)
    }

    pub(crate) fn headers(&self) -> impl Iterator<Item = Header> {
        self.names.keys().copied()
    }

    fn versions_of<'a>(&'a self, reader: &'a Definition) -> impl Iterator<Item = &'a Arc<Schema>> {
        let versions = known_as(reader).filter_map(|name| self.by_name.get(name)).flatten();
        versions.filter(move |schema| schema.root_definition().is_some_and(|writer| is_same_type(writer, reader)))
    }

    /// Every schema that a value of `root` may have been written with. `current` defines its names.
    pub fn schemas_for(&self, root: &Shape, current: impl Fn(&str) -> Option<Arc<Schema>>) -> Vec<Schema> {
        let mut names = root.names();
        names.sort_unstable();
        names.dedup();
        let mut combinations = vec![(root.clone(), BTreeMap::<String, Arc<Definition>>::new())];
        for name in names {
            let Some(own) = current(name) else { return Vec::new() };
            let others = own.root_definition().into_iter().flat_map(|definition| self.versions_of(definition));
            let versions: Vec<_> = others.chain([&own]).collect();
            let extended = combinations.iter().flat_map(|(shape, chosen)| {
                versions.iter().filter_map(move |version| {
                    let mut chosen = chosen.clone();
                    let agrees = version.definitions().all(|new| {
                        chosen.entry(new.name.clone()).or_insert_with(|| new.clone()).digest() == new.digest()
                    });
                    agrees.then(|| (shape.renamed(name, &version.root.to_string()), chosen))
                })
            });
            combinations = extended.take(MAX_COMBINATIONS).collect();
        }
        let schemas =
            combinations.into_iter().map(|(shape, chosen)| Schema::gather(shape, |name| chosen.get(name).cloned()));
        schemas.flatten().collect()
    }

    pub(crate) fn writers_for(&self, reader: &Schema) -> Writers {
        let schemas =
            self.schemas_for(&reader.root, |name| Some(Arc::new(reader.part(&Shape::Named(name.to_owned())))));
        let writers = Table::new(schemas.len());
        for schema in schemas {
            writers.get_or_insert(schema.header(), || (schema, OnceLock::new()));
        }
        Writers(writers)
    }
}

fn known_as(definition: &Definition) -> impl Iterator<Item = &str> {
    std::iter::once(head(&definition.name)).chain(definition.aliases.iter().map(String::as_str))
}

/// The known versions of one reader's type. Input cannot add to them, so the cache is bounded.
pub(crate) struct Writers(Table<Header, (Schema, OnceLock<Result<Plan, String>>)>);

impl Writers {
    pub fn knows(&self, header: Header) -> bool {
        self.0.get(header).is_some()
    }

    /// `None` if the version is not known.
    #[inline]
    pub fn plan(&self, header: Header, reader: &Schema, losses: &Losses) -> Option<Result<&Plan>> {
        let (writer, plan) = self.0.get(header)?;
        let plan = plan.get_or_init(|| compile(writer, reader, losses));
        Some(plan.as_ref().map_err(|refusal| Error::new(ErrorKind::Incompatible, refusal)))
    }
}

/// What the decoder makes of a body before it reads it, for tests whose schemas have no Rust type.
///
/// # Errors
/// If the change is breaking, or the body is damaged.
pub fn evolve_body(writer: &Schema, reader: &Schema, body: &[u8], limits: crate::Limits) -> Result<Vec<u8>> {
    let plan =
        compile(writer, reader, &Losses::default()).map_err(|refusal| Error::new(ErrorKind::Incompatible, refusal))?;
    super::with_rewritten(&plan, body, crate::wire::Rules::bare(limits), |rewritten, _| Ok(rewritten.to_vec()))
}

fn compile(writer: &Schema, reader: &Schema, losses: &Losses) -> Result<Plan, String> {
    let (plan, changes) = rules::resolve(writer, reader, losses);
    if Class::of(&changes) != Class::Breaking {
        return Ok(plan);
    }
    let lines: Vec<_> = changes
        .iter()
        .filter(|change| change.class != Class::Compatible)
        .map(|change| format!("\n- {change}"))
        .collect();
    Err(format!(
        "the message has the fingerprint {:010x}, a version of `{}` that this binary ({:010x}) cannot read. From that version to this:{}",
        writer.header().fingerprint,
        writer.root,
        reader.header().fingerprint,
        lines.concat(),
    ))
}
