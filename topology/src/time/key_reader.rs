//! Takes a window's key from the fields by which its input is grouped.

use tuplewire_core::internal::{Header, RawRegistry, Schema};
use tuplewire_core::{DecodeOwned, Registry};

use crate::graph::Grouping;
use crate::state::parts_of;
use crate::{Result, Task, Tuple};

pub(super) struct KeyReader<K> {
    task: Task,
    registry: Registry,
    /// The address of the last tuple's layout, which lives as long as the task, and where its key is.
    layout: usize,
    positions: Vec<usize>,
    body: Vec<u8>,
    /// It lends its memory to the next.
    key: Option<K>,
}

impl<K: DecodeOwned> KeyReader<K> {
    pub fn new(task: &Task) -> Self {
        let registry = task.registry().clone();
        Self { task: task.clone(), registry, layout: 0, positions: Vec::new(), body: Vec::new(), key: None }
    }

    /// Whether the tuple may have other fields or types than the last.
    #[inline]
    pub fn is_new_layout(&self, input: &Tuple<'_>) -> bool {
        self.layout != std::ptr::from_ref(input.layout()).addr()
    }

    #[inline]
    pub fn read(&mut self, input: &Tuple<'_>) -> Result<&K> {
        if self.is_new_layout(input) {
            self.find_key(input)?;
        }
        if let (&[position], Some(key)) = (&self.positions[..], &mut self.key) {
            input.get_into(position, key)?;
        } else {
            // The bodies of several fields, one after another, are the body of their tuple.
            self.body.clear();
            for &position in &self.positions {
                self.body.extend(input.record.body(position).unwrap_or_default());
            }
            let raw = RawRegistry(&self.registry);
            self.key = Some(raw.read(Some(raw.entry::<K>()?), &self.body)?);
        }
        Ok(self.key.as_ref().expect("it has just been set"))
    }

    #[cold]
    fn find_key(&mut self, input: &Tuple<'_>) -> Result<()> {
        let graph = &self.task.worker.plan.graph;
        let layout = input.layout();
        let stream = &graph.component_of(input.source_task()).streams[layout.stream];
        let own = stream.subscribers.iter().find(|(subscriber, _)| *subscriber == graph.owner_of(self.task.id()));
        let names = match own {
            Some((_, Grouping::Fields(names))) => &names[..],
            _ => &[],
        };
        let positions = names.iter().filter_map(|name| stream.fields.iter().position(|field| field == name));
        let positions = Vec::from_iter(positions);
        let key = RawRegistry(&self.registry).entry::<K>()?;
        if headers_of(&key.schema, positions.len())
            != Some(positions.iter().map(|&it| layout.types[it].header()).collect())
        {
            let found = Vec::from_iter(positions.iter().map(|&it| layout.types[it].name.as_str())).join(", ");
            let problem =
                format!("the windows have a `Key` of `{}`, and `{}` is grouped by ({found})", key.name, stream.id);
            return Err(format!("{problem}; use those types, and group by `fields`").into());
        }
        self.positions = positions;
        self.layout = std::ptr::from_ref(layout).addr();
        Ok(())
    }
}

/// What so many fields must hold for their bodies together to be one of the key's.
fn headers_of(key: &Schema, fields: usize) -> Option<Vec<Header>> {
    match fields {
        1 => Some(vec![key.header()]),
        _ => Some(parts_of(key)?.iter().map(|shape| key.part(shape).header()).collect()),
    }
}
