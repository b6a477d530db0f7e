//! Which types of a lock file get source.

use std::collections::BTreeMap;

use tuplewire_core::internal::{DefaultValue, Format, Lock, Schema, Shape, nearest};

/// Some current types of a lock file, and all that they reach.
pub struct Selection {
    /// It defines them all. Its root means nothing.
    pub(crate) schema: Schema,
    /// The messages that are not a user's named type, by the name that their constant is made of.
    pub(crate) compositions: BTreeMap<String, Shape>,
    /// The lock file for the program to carry.
    pub(crate) lock_text: String,
}

impl Selection {
    /// Takes the types that `wanted` names, or all if it is empty.
    ///
    /// # Errors
    /// If the file lacks one, has none, or waits for an update.
    pub fn new(lock: &Lock, wanted: &[String]) -> Result<Self, String> {
        check_settled(lock)?;
        let transparent =
            lock.transparent.iter().flat_map(|(name, it)| it.current.iter().map(move |shape| (name, shape)));
        let mut roots = BTreeMap::new();
        if wanted.is_empty() {
            let users = lock.currents().filter(|it| it.definition.is_user_type).map(|it| &it.schema.root);
            roots.extend(users.chain(&lock.compositions).map(|shape| (shape.to_string(), shape.clone())));
            for (name, shape) in transparent {
                let label = if roots.contains_key(name) { format!("{name}<{shape}>") } else { name.clone() };
                roots.insert(label, shape.clone());
            }
        }
        for name in wanted {
            roots.insert(name.trim().to_owned(), root_named(lock, name.trim())?);
        }
        if roots.is_empty() {
            return Err("the lock file has no types; run the check with `TUPLEWIRE_LOCK=update` first".to_owned());
        }
        let find = |name: &str| Some(lock.current(name)?.definition.clone());
        let schema = Schema::gather(Shape::Tuple(roots.values().cloned().collect()), find)
            .map_err(|_| "there are more than 4096 types; choose some with `--type`".to_owned())?;
        roots.retain(
            |label, shape| !matches!(shape, Shape::Named(name) if name == label && schema.definition(name).is_user_type),
        );
        Ok(Self { schema, compositions: roots, lock_text: text_for_readers(lock) })
    }

    /// What the programs in other languages will not be able to read, one sentence for each cause.
    pub fn warnings(&self, lock: &Lock) -> Vec<String> {
        let mut warnings = Vec::new();
        for definition in self.schema.definitions().filter(|definition| definition.opaque().is_none()) {
            for (variant, field) in definition.body().fields().filter(|(_, field)| field.defaulted) {
                let fix = match field.default {
                    Some(DefaultValue::Body(_)) => continue,
                    Some(_) => "make it a constant",
                    None => "run the check with `TUPLEWIRE_LOCK=update`, which records it",
                };
                let path = format!("{}{}", definition.name, field.step(variant));
                warnings.push(format!(
                    "the lock file has no value for the default of `{path}`, so a message without that field is refused; {fix}"
                ));
            }
            let mut versions =
                lock.versions().filter(|it| definition.known_as().any(|name| name == it.definition.name));
            if definition.is_user_type && versions.any(|version| version.migrated.is_some()) {
                warnings.push(format!(
                    "some earlier versions of `{}` need a migration, which only Rust can run, so their messages are refused",
                    definition.name
                ));
            }
        }
        warnings
    }
}

/// After a merge, the current versions may never have been in one program together.
///
/// # Errors
/// If that is so.
pub fn check_settled(lock: &Lock) -> Result<(), String> {
    let is_current = |(name, fingerprint): (&String, &u64)| {
        lock.current(name).is_some_and(|used| used.header.fingerprint == *fingerprint)
    };
    let unsettled = lock.currents().find(|version| !version.uses.iter().all(is_current));
    let in_roots = || lock.current_roots().find(|root| root.names().iter().any(|name| lock.current(name).is_none()));
    match unsettled.map(|version| version.schema.root.clone()).or_else(in_roots) {
        None => Ok(()),
        Some(root) => Err(format!(
            "`{root}` holds a version that is no longer current, as after a merge; run the check with `TUPLEWIRE_LOCK=update`"
        )),
    }
}

/// The shape of a current type, a transparent type or a composition of current types.
///
/// # Errors
/// If the name is none of those.
pub fn root_named(lock: &Lock, name: &str) -> Result<Shape, String> {
    if let Some(shape) =
        lock.transparent.get(name).and_then(|it| it.current.first()).filter(|_| lock.current(name).is_none())
    {
        return Ok(shape.clone());
    }
    let shape: Shape = name.parse().map_err(|why| format!("{name:?} is no type: {why}"))?;
    if has_unknown(&shape) {
        return Err(format!("{name:?} is no type: it has a `?`"));
    }
    match shape.names().into_iter().find(|name| lock.current(name).is_none()) {
        None => Ok(shape),
        Some(missing) => {
            let nearest = nearest(missing, lock.currents().map(|version| version.definition.name.as_str()));
            Err(format!("the lock file has no current type `{missing}`; the nearest: {nearest}"))
        }
    }
}

fn has_unknown(shape: &Shape) -> bool {
    *shape == Shape::Unknown || shape.children().into_iter().any(has_unknown)
}

/// Format 2, without what only the check uses. A new sample then makes no source stale.
fn text_for_readers(lock: &Lock) -> String {
    let mut lock = Lock { format: Format::Two, messages: BTreeMap::new(), ..lock.clone() };
    for version in lock.types.values_mut().flat_map(|it| it.current.iter_mut().chain(&mut it.earlier)) {
        version.samples.clear();
        version.serde_layout.clear();
    }
    lock.to_string().lines().filter(|line| !line.starts_with('#')).flat_map(|line| [line, "\n"]).collect()
}
