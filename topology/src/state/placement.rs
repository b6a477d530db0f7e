//! Which of a bolt's tasks a key of its state belongs to: the one to which the bolt's grouping sends that key.

use std::cell::RefCell;
use std::collections::BTreeSet;

use tuplewire_core::internal::{Body, Datum, Entry, Header, KeyHasher, Schema, Shape, TupleItem};
use tuplewire_core::{Codec, Registry};

use crate::graph::{Grouping, Plan, quoted, scale};
use crate::{Error, ErrorKind, TaskId};

pub(super) struct Placement {
    registry: Registry,
    pub index: usize,
    pub tasks: usize,
    key: Schema,
    pub key_header: Header,
    /// For each field of the grouping's key. With none, the first task has all keys.
    fields: Vec<(Schema, KeyHasher)>,
    /// For messages.
    state: String,
    grouping: String,
    body: RefCell<Vec<u8>>,
}

impl Placement {
    pub fn new(plan: &Plan, task: TaskId, name: &str, key: &Entry) -> Result<Self, Error> {
        let component = plan.graph.component_of(task);
        let position = plan.graph.owner_of(task);
        let subscriptions = plan.graph.components.iter().flat_map(|it| &it.streams).flat_map(|it| &it.subscribers);
        let groupings = Vec::from_iter(subscriptions.filter(|(bolt, _)| *bolt == position).map(|(_, it)| it));
        let grouping = quoted(BTreeSet::from_iter(groupings.iter().map(ToString::to_string)));
        let state = format!("the keyed state `{name}` of `{}`", component.name);
        let refuse = |why: &str| Error::new(ErrorKind::Topology, format_args!("{state} {why}"));

        let by_fields = groupings.iter().filter(|it| matches!(it, Grouping::Fields(_))).filter_map(|it| it.key());
        let is_global = groupings.iter().any(|it| matches!(it, Grouping::Global));
        let shapes = match Vec::from_iter(BTreeSet::from_iter(by_fields.map(<[_]>::len)))[..] {
            [] if is_global || component.tasks.len() == 1 => Vec::new(),
            [1] => vec![key.schema.root.clone()],
            [count] => parts_of(&key.schema).filter(|parts| parts.len() == count).ok_or_else(|| {
                let key = key.name;
                refuse(&format!("has keys of `{key}`, and the grouping {grouping} needs a tuple of {count} values"))
            })?,
            [] => return Err(refuse(&format!("needs a `fields` or `global` grouping, and the bolt has {grouping}"))),
            _ => return Err(refuse(&format!("cannot follow keys of different lengths, as in {grouping}"))),
        };
        let fields = shapes.iter().map(|shape| {
            let part = key.schema.part(shape);
            let hasher = KeyHasher::new(&part, plan.registry.limits());
            Ok((part, hasher.map_err(|why| refuse(&format!("has a key that holds {why}")))?))
        });
        Ok(Self {
            registry: plan.registry.clone(),
            index: component.index_of(task),
            tasks: component.tasks.len(),
            key: key.schema.clone(),
            key_header: key.header,
            fields: fields.collect::<Result<_, Error>>()?,
            state,
            grouping,
            body: RefCell::default(),
        })
    }

    pub fn key_fields(&self) -> u32 {
        self.fields.len() as u32
    }

    pub fn state(&self) -> &str {
        &self.state
    }

    /// The index of the key's task.
    pub fn task_of<Q: Codec + ?Sized>(&self, key: &Q) -> Result<usize, Error> {
        if self.tasks == 1 || self.fields.is_empty() {
            return Ok(0);
        }
        let unusable = |why: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Field, format_args!("a key of {} cannot be placed: {why}", self.state))
        };
        let body = &mut *self.body.borrow_mut();
        body.clear();
        let entry = (&key).write_body(&self.registry, None, body).map_err(|why| unusable(&why))?;
        if let Some(other) = entry.filter(|entry| entry.header != self.key_header) {
            return Err(unusable(&format_args!("it is given as `{}`, and not as `{}`", other.name, self.key.root)));
        }
        self.hash(body).map(|hash| scale(hash, self.tasks)).map_err(|why| unusable(&why))
    }

    fn hash(&self, body: &[u8]) -> tuplewire_core::Result<u64> {
        if let [(_, hasher)] = &self.fields[..] {
            return hasher.hash(body, 0);
        }
        let key = Datum::decode(&self.key, body, 0, self.registry.limits(), None)?;
        key.parts()
            .zip(&self.fields)
            .try_fold(0, |hash, (part, (schema, hasher))| hasher.hash(&part.encode(schema)?, hash))
    }

    #[inline(never)]
    pub fn check<Q: Codec + ?Sized>(&self, key: &Q) -> Result<(), Error> {
        match self.task_of(key)? {
            task if task == self.index => Ok(()),
            task => Err(Error::new(
                ErrorKind::Field,
                format_args!(
                    "a key of {} belongs to task {task}, and not to task {}. The bolt takes its input by {}, so the key \
                     must be that value, of the same type, and this is some other `{}`. Group by the state's key, or \
                     keep a map in the value",
                    self.state, self.index, self.grouping, self.key.root
                ),
            )),
        }
    }
}

/// The items of a tuple, or the fields of a struct.
pub(crate) fn parts_of(key: &Schema) -> Option<Vec<Shape>> {
    match (&key.root, key.root_definition().map(|definition| definition.body())) {
        (Shape::Tuple(items), _) => Some(items.clone()),
        (_, Some(Body::Struct(fields))) => Some(fields.iter().map(|field| field.shape.clone()).collect()),
        _ => None,
    }
}
