//! One sender's state for one subscription: it picks the receivers of each tuple.

use std::collections::BTreeSet;
use std::sync::Arc;

use tuplewire_core::Limits;
use tuplewire_core::internal::{Entry, KeyHasher};

use crate::data::{RecordRef, field_body};
use crate::error::with_causes;
use crate::graph::{Component, Grouping, Plan, Stream, scale};
use crate::net::KEY_DIFFERS;
use crate::{Result, TaskId, Tuple};

/// One sender's copy of a custom grouping.
type Choose = Box<dyn FnMut(&Tuple<'_>, &[TaskId]) -> Result<Vec<TaskId>>>;
pub(super) type MakeGrouping = Box<dyn Fn() -> Choose + Send + Sync>;

pub(super) struct Router {
    subscriber: String,
    tasks: Vec<TaskId>,
    /// The outbox's channel to the first of `tasks`. The others follow it.
    first_channel: usize,
    key: Vec<(usize, String)>,
    rule: Rule,
}

enum Rule {
    InTurn(Turns),
    Fields,
    PartialKey { sent: Vec<u64> },
    All,
    Direct,
    Custom(Choose),
}

struct Turns {
    indexes: Vec<usize>,
    next: usize,
}

impl Turns {
    #[inline(always)]
    fn next(&mut self) -> usize {
        let index = self.indexes[self.next];
        self.next = if self.next + 1 == self.indexes.len() { 0 } else { self.next + 1 };
        index
    }
}

/// The position and hasher of each key field, for one layout.
pub(super) type KeyHashers = Vec<(usize, KeyHasher)>;

/// Picks the one receiver in the two most common cases, with no list and no way to fail.
#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    /// The position of the key's one field. Without a key, the router's turns decide.
    key: Option<usize>,
    tasks: usize,
    pub first_task: TaskId,
    pub first_channel: usize,
}

impl Shortcut {
    /// The receiver's index among the subscriber's tasks.
    #[inline(always)]
    pub fn pick(&self, record: &[u8], routers: &mut [Router]) -> usize {
        match (self.key, routers) {
            (Some(position), _) => {
                scale(KeyHasher::hash_plain(field_body(record, position).unwrap_or_default(), 0), self.tasks)
            }
            (None, [Router { rule: Rule::InTurn(turns), .. }]) => turns.next(),
            (None, _) => unreachable!("only a router with turns gives a shortcut without a key"),
        }
    }
}

/// The receivers of one tuple, and the channel to each.
#[derive(Default)]
pub(super) struct Targets {
    pub tasks: Vec<TaskId>,
    pub channels: Vec<usize>,
}

impl Router {
    pub fn new(
        plan: &Plan,
        sender: TaskId,
        stream: &Stream,
        subscriber: &Component,
        grouping: &Grouping,
        custom: &[MakeGrouping],
    ) -> Self {
        let tasks = subscriber.tasks.clone();
        let receivers = plan.graph.receivers_of(plan.graph.component_of(sender));
        let first_channel = receivers.take_while(|&receiver| receiver < tasks[0]).count();
        // Senders start at different tasks, or their first tuples would all go to one.
        let in_turn = |indexes: Vec<usize>| Rule::InTurn(Turns { next: sender.position() % indexes.len(), indexes });
        let local: Vec<_> =
            (0..tasks.len()).filter(|&index| plan.worker_of(tasks[index]) == plan.worker_of(sender)).collect();
        let rule = match grouping {
            Grouping::LocalOrShuffle if !local.is_empty() => in_turn(local),
            Grouping::Shuffle | Grouping::None | Grouping::LocalOrShuffle => in_turn((0..tasks.len()).collect()),
            Grouping::Global => in_turn(vec![0]),
            Grouping::Fields(_) => Rule::Fields,
            Grouping::PartialKey(_) => Rule::PartialKey { sent: vec![0; tasks.len()] },
            Grouping::All => Rule::All,
            Grouping::Direct => Rule::Direct,
            Grouping::Custom(position) => Rule::Custom(custom[*position]()),
        };
        let position = |name: &String| Some((stream.fields.iter().position(|field| field == name)?, name.clone()));
        let key = grouping.key().into_iter().flatten().filter_map(position).collect();
        Self { subscriber: subscriber.name.clone(), tasks, first_channel, key, rule }
    }

    /// `mixed` are the types of which another worker sends another version.
    pub fn check_key(&self, types: &[Arc<Entry>], mixed: &BTreeSet<String>) -> Result<(), String> {
        let mut parts = self.key.iter().flat_map(|(position, _)| types[*position].schema.definitions());
        match parts.find(|definition| mixed.contains(&definition.name)) {
            Some(definition) => {
                Err(format!("another host has another version of `{}`; {KEY_DIFFERS}", definition.name))
            }
            None => Ok(()),
        }
    }

    pub fn key_hashers(&self, types: &[Arc<Entry>], limits: Limits) -> Result<KeyHashers, String> {
        let hashers = self.key.iter().map(|(position, field)| match KeyHasher::new(&types[*position].schema, limits) {
            Ok(hasher) => Ok((*position, hasher)),
            Err(part) => Err(format!(
                "`{}` groups by `{field}`, which holds {part}; group by a derived type, or use a `custom` grouping",
                self.subscriber,
            )),
        });
        hashers.collect()
    }

    pub fn shortcut(&self, key: &KeyHashers) -> Option<Shortcut> {
        let key = match (&self.rule, &key[..]) {
            (Rule::InTurn(_), _) => None,
            (Rule::Fields, [(position, hasher)]) if hasher.is_plain() => Some(*position),
            _ => return None,
        };
        Some(Shortcut { key, tasks: self.tasks.len(), first_task: self.tasks[0], first_channel: self.first_channel })
    }

    pub fn route(
        &mut self,
        tuple: &Tuple<'_>,
        key: &KeyHashers,
        direct: Option<TaskId>,
        targets: &mut Targets,
    ) -> Result<(), String> {
        let count = self.tasks.len();
        let mut add = |index: usize| {
            targets.tasks.push(self.tasks[index]);
            targets.channels.push(self.first_channel + index);
        };
        match &mut self.rule {
            Rule::InTurn(turns) => add(turns.next()),
            Rule::Fields => add(scale(hash(tuple.record, key)?, count)),
            Rule::PartialKey { sent } => {
                let hash = hash(tuple.record, key)?;
                let first = scale(hash, count);
                let second = (first + 1 + scale(hash.rotate_left(32), count - 1)) % count;
                let lighter = if sent[second] < sent[first] { second } else { first };
                sent[lighter] += 1;
                add(lighter);
            }
            Rule::All => (0..self.tasks.len()).for_each(add),
            Rule::Direct => {
                if let Some(position) = direct.and_then(|task| self.tasks.binary_search(&task).ok()) {
                    add(position);
                }
            }
            Rule::Custom(choose) => {
                let failed = |why: &str| format!("the custom grouping of `{}` {why}", self.subscriber);
                for task in
                    choose(tuple, &self.tasks).map_err(|why| failed(&format!("failed: {}", with_causes(&*why))))?
                {
                    add(self
                        .tasks
                        .binary_search(&task)
                        .map_err(|_| failed(&format!("chose task {task}, which is not one of its own")))?);
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn hash(record: RecordRef<'_>, key: &KeyHashers) -> Result<u64, String> {
    let mut hash = 0;
    for (position, hasher) in key {
        hash = hasher.hash(record.body(*position).unwrap_or_default(), hash).map_err(|why| why.to_string())?;
    }
    Ok(hash)
}
