//! The releases of one random project, each with its lock file and some messages.

use std::sync::Arc;

use tuplewire::{Registry, RegistryBuilder};
use tuplewire_core::internal::{
    DefaultValue, Definition, Difference, Lock, Migrations, RawRegistry, Registered, Schema,
};

use crate::codec::{run_as, with_root};
use crate::edits::Editor;
use crate::model::{COMPOSITIONS, Model, TYPES};

pub const ROOTS: usize = TYPES + COMPOSITIONS;

pub struct Release {
    /// That of its Java package and its Python module.
    pub name: String,
    pub model: Model,
    pub lock: Lock,
    /// Two for each root.
    pub messages: Vec<Message>,
}

pub struct Message {
    pub root: usize,
    pub bytes: Vec<u8>,
    /// Its schema text, from a writer with its lock file and from one without.
    pub texts: [Arc<str>; 2],
}

/// Three releases in a row, a branch from the first or the second, and a release after the branch was merged.
pub fn releases(seed: u64) -> Vec<Release> {
    let mut editor = Editor::new(seed);
    let mut releases: Vec<Release> = Vec::new();
    for parent in [None, Some(0), Some(1), Some(seed as usize % 2), Some(2)] {
        let model = match parent {
            Some(parent) => editor.next(&releases[parent].model),
            None => editor.first(),
        };
        let mut old = parent.map(|parent| releases[parent].lock.clone()).unwrap_or_default();
        if parent == Some(2) {
            old = old.unite(&releases[3].lock);
        }
        run_as(&model);
        let lock = updated(&old, &builder().build().unwrap());
        let writers = [builder().history(&lock.to_string()), builder()].map(|builder| builder.build().unwrap());
        let mut messages = Vec::new();
        for root in 0..ROOTS {
            let texts =
                writers.each_ref().map(|writer| Arc::from(with_root!(root, T => writer.schema_text::<T>()).unwrap()));
            for _ in 0..2 {
                let value = model.generate(&model.root(root), 0, &mut editor.random);
                let bytes = with_root!(root, T => writers[0].encode(&T { 0: value })).unwrap();
                messages.push(Message { root, bytes, texts: texts.clone() });
            }
        }
        releases.push(Release { name: format!("h{seed}r{}", releases.len()), model, lock, messages });
    }
    releases
}

/// It has the types of the thread's model.
pub fn builder() -> RegistryBuilder {
    (0..ROOTS).fold(Registry::builder(), |builder, root| with_root!(root, T => builder.register::<T>()))
}

pub fn schema(registry: &Registry, root: usize) -> &Schema {
    &with_root!(root, T => RawRegistry(registry).entry::<T>()).unwrap().schema
}

/// What the check would write if every finding were accepted. The check itself would take most of the time.
fn updated(old: &Lock, registry: &Registry) -> Lock {
    let mut today = Registered::default();
    for schema in (0..ROOTS).map(|root| schema(registry, root)) {
        today
            .compositions
            .extend(schema.root_definition().is_none_or(|it| !it.is_user_type).then(|| schema.root.clone()));
        for definition in schema.definitions() {
            let mut recorded = Definition::clone(definition);
            recorded
                .set_defaults(|field, _| Some(DefaultValue::Body(RawRegistry(registry).writing(field.fill?).unwrap())));
            today.definitions.insert(definition.name.clone(), Arc::new(recorded));
        }
    }
    let mut new = old.next(today);
    new.record(Difference::with_codecs(old, &new, &|_, _| None, &Migrations::default()).succession);
    new.to_string().parse().unwrap()
}
