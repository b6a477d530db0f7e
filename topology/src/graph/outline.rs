//! A graph as plain data, for another engine's view of ours and our view of its. Not public API.
#![allow(missing_docs)]

use super::{Component, Graph, Grouping, Role, Stream, Timing};

/// The tasks are numbered in the order of the components.
#[derive(Clone, Debug)]
pub struct Outline {
    pub name: String,
    pub components: Vec<ComponentOutline>,
}

#[derive(Clone, Debug)]
pub struct ComponentOutline {
    pub name: String,
    pub tasks: usize,
    pub streams: Vec<StreamOutline>,
}

#[derive(Clone, Debug)]
pub struct StreamOutline {
    pub name: String,
    pub fields: Vec<String>,
    pub is_direct: bool,
    pub subscribers: Vec<(String, Grouping)>,
}

impl Graph {
    /// It leaves the sink out.
    pub fn outline(&self) -> Outline {
        let stream = |stream: &Stream| {
            let subscribers = stream.subscribers.iter().map(|(position, by)| (&self.components[*position], by));
            StreamOutline {
                name: stream.id.stream.clone(),
                fields: stream.fields.clone(),
                is_direct: stream.direct,
                subscribers: subscribers
                    .filter(|(it, _)| !it.is_sink())
                    .map(|(it, by)| (it.name.clone(), by.clone()))
                    .collect(),
            }
        };
        let components = self.declared().map(|component| ComponentOutline {
            name: component.name.clone(),
            tasks: component.tasks.len(),
            streams: component.streams.iter().map(stream).collect(),
        });
        Outline { name: self.name.clone(), components: components.collect() }
    }

    /// Its streams have no subscribers, since the other engine routes the tuples.
    pub fn of_another_engine(Outline { name, components }: Outline, role: Role) -> Self {
        let components = components.into_iter().map(|ComponentOutline { name, tasks, streams }| {
            let streams = streams.into_iter().map(|stream| Stream {
                id: (&name, stream.name).into(),
                fields: stream.fields,
                direct: stream.is_direct,
                subscribers: Vec::new(),
            });
            Component {
                streams: streams.collect(),
                name,
                role,
                executors: tasks,
                fixed_tasks: Some(tasks),
                tasks: Vec::new(),
                tick: None,
                max_held: usize::MAX,
                timing: Timing::default(),
                sources: Vec::new(),
                rank: 0,
                senders: 0,
            }
        });
        Self { name, components: components.collect(), has_event_time: false, owners: Vec::new() }.with_tasks()
    }
}
