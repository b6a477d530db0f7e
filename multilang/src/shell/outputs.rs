//! The Rust types that a child's output fields have been given.

use tuplewire_core::DecodeOwned;
use tuplewire_core::internal::RawRegistry;
use tuplewire_topology::internal::{StreamOutline, outline};
use tuplewire_topology::{Result, Task, TaskId};

use crate::protocol::{Emit, JsonValues, Push, push_typed, task_numbered};

pub(super) struct Outputs(Vec<(StreamOutline, Vec<Option<Push>>)>);

impl Outputs {
    pub fn of(task: &Task) -> Self {
        let own = outline(task).components.into_iter().filter(|component| component.name == task.component());
        Self(own.flat_map(|component| component.streams).map(|stream| (stream, Vec::new())).collect())
    }

    pub fn set_type<T: DecodeOwned>(&mut self, task: &Task, stream: &str, field: &str) -> Result<()> {
        RawRegistry(task.registry()).entry::<T>()?;
        let found = self.0.iter_mut().find(|(declared, _)| declared.name == stream);
        let (declared, types) = found.ok_or_else(|| format!("`{}` declares no stream `{stream}`", task.component()))?;
        let position = declared.fields.iter().position(|declared| declared == field);
        let position = position
            .ok_or_else(|| format!("the stream `{stream}` has no field `{field}`; it has {:?}", declared.fields))?;
        types.resize(declared.fields.len(), None);
        types[position] = Some(push_typed::<T>);
        Ok(())
    }

    pub fn values_of<'a>(&'a self, emit: &Emit<'a>) -> JsonValues<'a> {
        let stream = self.0.iter().find(|(declared, _)| declared.name == emit.stream);
        JsonValues(emit.values, stream.map_or(&[], |(_, types)| types))
    }
}

/// The receiver of a direct emit.
pub(super) fn receiver_of(emit: &Emit<'_>) -> Result<Option<TaskId>, String> {
    emit.task.map(|number| task_numbered(number).ok_or_else(|| format!("an emit to the task {number}"))).transpose()
}
