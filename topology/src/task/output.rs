//! One of a task's streams: the tuple that is being emitted on it, its layouts and its routers.

use std::fmt::Display;
use std::sync::Arc;

use tuplewire_core::internal::Header;

use super::context::TaskContext;
use super::router::{KeyHashers, MakeGrouping, Router, Shortcut, Targets};
use crate::counters::LayoutMeter;
use crate::data::{Anchor, Layout, Record, RecordRef, ValueType};
use crate::graph::{Stream, quoted};
use crate::{Error, ErrorKind, TaskId, Tuple};

pub(super) struct OutputStream {
    position: usize,
    pub record: Record,
    /// That of the last tuple.
    layout: Option<KnownLayout>,
    other_layouts: foldhash::HashMap<Vec<Header>, KnownLayout>,
    routers: Vec<Router>,
    /// Copied from the plan, where it is several pointers away.
    max_record: usize,
}

pub(super) struct KnownLayout {
    /// Layouts are numbered for the whole task, since one batch carries all its streams.
    pub number: usize,
    layout: Layout,
    pub description: Vec<u8>,
    /// For each of the stream's routers.
    keys: Vec<KeyHashers>,
    shortcut: Option<Shortcut>,
    pub meter: Arc<LayoutMeter>,
}

impl OutputStream {
    pub fn new(context: &TaskContext, position: usize, custom: &[MakeGrouping]) -> Self {
        let plan = context.plan();
        let stream = &context.component().streams[position];
        let routers = stream.subscribers.iter().map(|(subscriber, grouping)| {
            Router::new(plan, context.mailbox.task, stream, &plan.graph.components[*subscriber], grouping, custom)
        });
        Self {
            position,
            record: Record::default(),
            layout: None,
            other_layouts: Default::default(),
            routers: routers.collect(),
            max_record: plan.max_record(),
        }
    }

    /// The one receiver of a record that is like the last one, and its channel, if the stream has a shortcut.
    #[inline(always)]
    pub fn take_shortcut(&mut self) -> Option<(TaskId, usize, &KnownLayout, &Record)> {
        let layout = self.layout.as_ref()?;
        let record = &self.record;
        let shortcut = layout.shortcut.as_ref()?;
        if record.have_types_changed()
            || record.count() != layout.layout.types.len()
            || record.buffer().len() > self.max_record
        {
            return None;
        }
        let index = shortcut.pick(record.buffer(), &mut self.routers);
        Some((TaskId::at(shortcut.first_task.position() + index), shortcut.first_channel + index, layout, record))
    }

    /// Checks the record against the stream's declaration, and sets `layout` to its own.
    fn accept_record(&mut self, direct: Option<TaskId>, context: &TaskContext) -> Result<(), Error> {
        let stream = self.declaration(context);
        let record = &self.record;
        if record.count() != stream.fields.len()
            || direct.is_some() != stream.direct
            || record.buffer().len() > self.max_record
        {
            return Err(self.misuse(direct, context));
        }
        if record.have_types_changed() || self.layout.is_none() {
            self.change_layout(context).map_err(|why| self.refusal(&why, context))?;
        }
        Ok(())
    }

    #[cold]
    fn change_layout(&mut self, context: &TaskContext) -> Result<(), String> {
        if let Some(last) = self.layout.take() {
            self.other_layouts.insert(last.layout.types.iter().map(ValueType::header).collect(), last);
        }
        self.record.accept_types();
        let entries = self.record.types();
        self.layout = self.other_layouts.remove(&Vec::from_iter(entries.iter().map(|entry| entry.header)));
        if self.layout.is_some() {
            return Ok(());
        }
        let limits = context.plan().registry.limits();
        let keys: Vec<_> =
            self.routers.iter().map(|router| router.key_hashers(entries, limits)).collect::<Result<_, _>>()?;
        let types = entries.iter().map(|entry| ValueType::new(entry.name, entry.header));
        let layout = Layout { stream: self.position, types: types.collect() };
        let description = tuplewire_core::to_vec(&layout).map_err(|why| why.to_string())?;
        let (number, meter) = context.meter().add_layout(&layout);
        // The meter has told the launcher of the key by now, so after a restart that other host is refused.
        if let Some(mixed) = context.worker.mixed_types.get() {
            for router in &self.routers {
                router.check_key(entries, mixed)?;
            }
        }
        let is_plain = !context.plan().graph.is_collected(self.declaration(context)) && !context.plan().options().debug;
        let shortcut = match (&self.routers[..], &keys[..]) {
            ([router], [key]) if is_plain => router.shortcut(key),
            _ => None,
        };
        self.layout = Some(KnownLayout { number, layout, description, keys, shortcut, meter });
        Ok(())
    }

    /// Checks the record, and lists its receivers.
    pub fn route(
        &mut self,
        direct: Option<TaskId>,
        anchor: &Anchor,
        context: &TaskContext,
        targets: &mut Targets,
    ) -> Result<(&KnownLayout, &Record), Error> {
        self.accept_record(direct, context)?;
        self.ask_routers(direct, anchor, context, targets).map_err(|why| self.refusal(&why, context))?;
        Ok((self.layout.as_ref().expect("the record is accepted"), &self.record))
    }

    fn ask_routers(
        &mut self,
        direct: Option<TaskId>,
        anchor: &Anchor,
        context: &TaskContext,
        targets: &mut Targets,
    ) -> Result<(), String> {
        let plan = context.plan();
        let known = self.layout.as_ref().expect("the record is accepted");
        let tuple = Tuple::new(plan, context.mailbox.task, &known.layout, RecordRef::of(self.record.buffer()));
        targets.tasks.clear();
        targets.channels.clear();
        if let Some(engine) = context.worker.engine.get() {
            targets.tasks = engine.emit(&tuple, direct, &Vec::from_iter(anchor.roots()))?;
            return Ok(());
        }
        for (router, key) in self.routers.iter_mut().zip(&known.keys) {
            router.route(&tuple, key, direct, targets)?;
        }
        if let Some(task) = direct.filter(|_| targets.tasks.is_empty()) {
            return Err(format!("task {task} does not subscribe to it"));
        }
        // The sink is the last of all tasks, and none of the user's.
        targets.tasks.pop_if(|last| plan.graph.component_of(*last).is_sink());
        if plan.options().debug {
            let receivers: Vec<_> = targets.tasks.iter().map(|&task| plan.graph.describe(task)).collect();
            super::debug::log(context, format_args!("emit {} to [{}]", tuple.summary(), receivers.join(", ")));
        }
        Ok(())
    }

    fn declaration<'c>(&self, context: &'c TaskContext) -> &'c Stream {
        &context.component().streams[self.position]
    }

    #[cold]
    fn refusal(&self, why: &dyn Display, context: &TaskContext) -> Error {
        Error::new(ErrorKind::Emit, format_args!("cannot emit on `{}`: {why}", self.declaration(context).id))
    }

    #[cold]
    pub fn unencodable(&self, why: &tuplewire_core::Error, context: &TaskContext) -> Error {
        let field = self.declaration(context).fields.get(self.record.count()).map_or("(one too many)", String::as_str);
        self.refusal(&format_args!("in the field `{field}`: {why}"), context)
    }

    #[cold]
    fn misuse(&self, direct: Option<TaskId>, context: &TaskContext) -> Error {
        let fields = &self.declaration(context).fields;
        let count = self.record.count();
        let why = match (self.declaration(context).direct, direct) {
            _ if count != fields.len() => {
                &format!("it needs a value for each of its fields ({}), and got {count}", quoted(fields))
            }
            (true, None) => {
                "it is a direct stream; name the task with `emit_direct`, or with `to` after `tracked` or `anchored`"
            }
            (false, Some(_)) => {
                "it is not a direct stream; declare it with `emits_direct`, and take it by a `direct` grouping"
            }
            _ => "the values together are over the size limit; send less, or raise `Limits::max_size`",
        };
        self.refusal(&why, context)
    }
}
