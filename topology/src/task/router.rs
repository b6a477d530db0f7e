//! One sender's state for one subscription: it picks the receivers of each tuple.

use std::sync::Arc;

use tuplewire_core::Limits;
use tuplewire_core::internal::{Entry, KeyHasher};

use crate::data::field_body;
use crate::error::with_causes;
use crate::graph::{Choose, Component, Grouping, Plan, Stream};
use crate::{TaskId, Tuple};

pub(super) struct Router {
    subscriber: String,
    pub tasks: Vec<TaskId>,
    /// The outbox's link to the first of `tasks`. The others follow it.
    pub first_link: usize,
    key: Vec<(usize, String)>,
    rule: Rule,
}

enum Rule {
    InTurn { indexes: Vec<usize>, next: usize },
    Fields,
    PartialKey { sent: Vec<u64> },
    All,
    Direct,
    Custom(Choose),
}

/// The position and hasher of each key field, for one layout.
pub(super) type KeyHashers = Vec<(usize, KeyHasher)>;

/// The receivers of one tuple, and the link to each.
#[derive(Default)]
pub(super) struct Targets {
    pub tasks: Vec<TaskId>,
    pub links: Vec<usize>,
}

impl Router {
    pub fn new(
        plan: &Plan,
        sender: TaskId,
        stream: &Stream,
        subscriber: &Component,
        grouping: &Grouping,
        first_link: usize,
    ) -> Self {
        let tasks = subscriber.tasks.clone();
        // Senders start at different tasks, or their first tuples would all go to one.
        let in_turn = |indexes: Vec<usize>| Rule::InTurn { next: sender.position() % indexes.len(), indexes };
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
            Grouping::Custom(make) => Rule::Custom(make()),
        };
        let position = |name: &String| Some((stream.fields.iter().position(|field| field == name)?, name.clone()));
        let key = grouping.key().into_iter().flatten().filter_map(position).collect();
        Self { subscriber: subscriber.name.clone(), tasks, first_link, key, rule }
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

    pub fn picks_one(&self) -> bool {
        matches!(self.rule, Rule::InTurn { .. } | Rule::Fields | Rule::PartialKey { .. })
    }

    /// The index of the receiver, for a router that [`picks_one`](Self::picks_one).
    #[inline(always)]
    pub fn pick_one(&mut self, record: &[u8], key: &KeyHashers) -> Result<usize, String> {
        if let Rule::InTurn { indexes, next } = &mut self.rule {
            let index = indexes[*next];
            *next = if *next + 1 == indexes.len() { 0 } else { *next + 1 };
            return Ok(index);
        }
        let (hash, count) = (hash(record, key)?, self.tasks.len());
        let first = scale(hash, count);
        let Rule::PartialKey { sent } = &mut self.rule else { return Ok(first) };
        let second = (first + 1 + scale(hash.rotate_left(32), count - 1)) % count;
        let lighter = if sent[second] < sent[first] { second } else { first };
        sent[lighter] += 1;
        Ok(lighter)
    }

    pub fn route(
        &mut self,
        tuple: &Tuple<'_>,
        key: &KeyHashers,
        direct: Option<TaskId>,
        targets: &mut Targets,
    ) -> Result<(), String> {
        let picked = self.picks_one().then(|| self.pick_one(tuple.record, key)).transpose()?;
        let mut add = |index: usize| {
            targets.tasks.push(self.tasks[index]);
            targets.links.push(self.first_link + index);
        };
        match &mut self.rule {
            Rule::InTurn { .. } | Rule::Fields | Rule::PartialKey { .. } => picked.into_iter().for_each(add),
            Rule::All => (0..self.tasks.len()).for_each(add),
            Rule::Direct => direct.and_then(|task| self.tasks.binary_search(&task).ok()).into_iter().for_each(add),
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
fn hash(record: &[u8], key: &KeyHashers) -> Result<u64, String> {
    let mut hash = 0;
    for (position, hasher) in key {
        hash = hasher.hash(field_body(record, *position).unwrap_or_default(), hash).map_err(|why| why.to_string())?;
    }
    Ok(hash)
}

/// Maps a hash evenly onto `0..count`.
#[inline(always)]
fn scale(hash: u64, count: usize) -> usize {
    ((u128::from(hash) * count as u128) >> 64) as usize
}
