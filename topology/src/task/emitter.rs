//! The way of every emit: encode once, pick the receivers, copy into their batches.

use std::fmt::Display;
use std::sync::Arc;

use tuplewire_core::internal::{Datum, Header};

use super::router::{KeyHashers, Router, Targets};
use crate::data::{Anchor, Layout, Record, ValueType, field_body};
use crate::graph::{Component, DEFAULT_STREAM, Plan, Stream, declaring_methods, quoted};
use crate::observe::LayoutMeter;
use crate::worker::Seat;
use crate::{Error, ErrorKind, TaskId, Tuple, Values};

pub(super) struct Emitter {
    pub seat: Seat,
    pub random: Edges,
    pub emitted: u64,
    outlets: Vec<Outlet>,
    default_stream: Option<usize>,
    /// Numbered for the whole task, since one batch carries all its streams.
    layouts: Vec<KnownLayout>,
    targets: Targets,
    anchor: Anchor,
}

struct Outlet {
    record: Record,
    /// That of the last tuple.
    layout: Option<usize>,
    layouts: foldhash::HashMap<Vec<Header>, usize>,
    routers: Vec<Router>,
    // Copied from the plan, where they are several pointers away.
    fields: usize,
    is_direct: bool,
    max_record: usize,
    /// Whether each tuple goes to exactly one of the user's tasks, and is not logged. It then needs no list.
    has_one_receiver: bool,
}

struct KnownLayout {
    layout: Layout,
    description: Vec<u8>,
    /// For each of the stream's routers.
    keys: Vec<KeyHashers>,
    meter: Arc<LayoutMeter>,
}

/// Where a tuple goes.
#[derive(Clone, Copy, Default)]
pub(super) struct Address<'a> {
    /// `None` is the default stream.
    pub stream: Option<&'a str>,
    pub task: Option<TaskId>,
}

/// The random numbers of the tuples in a tree.
pub(super) struct Edges(fastrand::Rng);

impl Edges {
    /// Never zero, which would let a tree look complete without the tuple.
    #[inline]
    pub fn next(&mut self) -> u64 {
        self.0.u64(..).max(1)
    }
}

impl Emitter {
    pub fn new(seat: Seat) -> Result<Self, getrandom::Error> {
        let (plan, task) = (&seat.board.plan, seat.mailbox.task);
        let component = plan.graph.component_of(task);
        let outlets = component.streams.iter().map(|stream| Outlet::new(plan, task, stream)).collect();
        let default_stream = component.streams.iter().position(|stream| stream.id.stream == DEFAULT_STREAM);
        // From the system: two workers that drew the same numbers could cancel each other's tuples.
        let random = Edges(fastrand::Rng::with_seed(getrandom::u64()?));
        Ok(Self {
            seat,
            random,
            emitted: 0,
            outlets,
            default_stream,
            layouts: Vec::new(),
            targets: Targets::default(),
            anchor: Anchor::default(),
        })
    }

    /// Sends one tuple. For each receiver, `adopt` fills in the anchor of its copy.
    #[inline(always)]
    pub fn emit(
        &mut self,
        to: Address<'_>,
        values: &impl Values,
        adopt: impl FnMut(&mut Edges, &mut Anchor),
    ) -> Result<&[TaskId], Error> {
        let position = match (to.stream, self.default_stream) {
            (None, Some(position)) => position,
            (name, _) => self.find_stream(name.unwrap_or(DEFAULT_STREAM), to.task.is_some())?,
        };
        let record = &mut self.outlets[position].record;
        record.clear();
        if let Err(why) = values.write(&self.seat.board.plan.registry, record) {
            return Err(self.unencodable(position, &why));
        }
        self.dispatch(position, to.task, adopt)
    }

    /// Returns the receivers.
    #[inline]
    fn dispatch(
        &mut self,
        position: usize,
        direct: Option<TaskId>,
        mut adopt: impl FnMut(&mut Edges, &mut Anchor),
    ) -> Result<&[TaskId], Error> {
        let Self { seat, random, outlets, layouts, targets, anchor, emitted, .. } = self;
        let outlet = &mut outlets[position];
        let refuse = |why: &dyn Display| refusal(stream_of(seat, position), why);
        if outlet.record.count() != outlet.fields
            || direct.is_some() != outlet.is_direct
            || outlet.record.bytes().len() > outlet.max_record
        {
            return Err(refuse(&misuse(stream_of(seat, position), &outlet.record, direct)));
        }
        if outlet.record.take_types_changed() {
            outlet.layout = None;
        }
        let number = match outlet.layout {
            Some(number) => number,
            None => outlet.find_layout(position, layouts, seat).map_err(|why| refuse(&why))?,
        };
        let (known, record) = (&layouts[number], outlet.record.bytes());
        let mut send = |link: usize| {
            anchor.edges.clear();
            adopt(random, anchor);
            push(seat, link, (number, &known.description), record, anchor)
        };
        let receivers = if outlet.has_one_receiver {
            let router = &mut outlet.routers[0];
            let index = router.pick_one(record, &known.keys[0]).map_err(|why| refuse(&why))?;
            send(router.first_link + index)?;
            std::slice::from_ref(&router.tasks[index])
        } else {
            find_targets(seat, known, (&mut outlet.routers, &outlet.record), direct, targets)
                .map_err(|why| refuse(&why))?;
            targets.links.iter().try_for_each(|&link| send(link))?;
            &targets.tasks
        };
        known.meter.count(record);
        *emitted += 1;
        Ok(receivers)
    }

    fn find_stream(&self, name: &str, is_direct: bool) -> Result<usize, Error> {
        let Component { name: component, streams, .. } = component_of(&self.seat);
        streams.iter().position(|stream| stream.id.stream == name).ok_or_else(|| {
            let declared = quoted(streams.iter().map(|stream| &stream.id.stream));
            let methods = declaring_methods(is_direct);
            let message =
                format!("`{component}` has no stream `{name}`; declare it with {methods}. It has: {declared}");
            Error::new(ErrorKind::Emit, message)
        })
    }

    #[cold]
    fn unencodable(&self, position: usize, why: &tuplewire_core::Error) -> Error {
        let stream = stream_of(&self.seat, position);
        let field = stream.fields.get(self.outlets[position].record.count()).map_or("(one too many)", String::as_str);
        refusal(stream, &format_args!("in the field `{field}`: {why}"))
    }
}

impl Outlet {
    fn new(plan: &Plan, task: TaskId, stream: &Stream) -> Self {
        let components = &plan.graph.components;
        let fed = plan.graph.component_of(task).fed();
        let routers = stream.subscribers.iter().map(|(subscriber, grouping)| {
            let first_link = fed
                .iter()
                .take_while(|&earlier| earlier < subscriber)
                .map(|&earlier| components[earlier].tasks.len())
                .sum();
            Router::new(plan, task, stream, &components[*subscriber], grouping, first_link)
        });
        let routers: Vec<_> = routers.collect();
        let is_collected = plan.graph.is_collected(stream);
        Self {
            record: Record::default(),
            layout: None,
            layouts: Default::default(),
            fields: stream.fields.len(),
            is_direct: stream.direct,
            max_record: plan.max_record(),
            has_one_receiver: matches!(&routers[..], [only] if only.picks_one()) && !is_collected && !plan.config.debug,
            routers,
        }
    }

    #[cold]
    fn find_layout(&mut self, stream: usize, layouts: &mut Vec<KnownLayout>, seat: &Seat) -> Result<usize, String> {
        let entries = self.record.types();
        let headers: Vec<_> = entries.iter().map(|entry| entry.header).collect();
        if let Some(&known) = self.layouts.get(&headers) {
            return Ok(*self.layout.insert(known));
        }
        let limits = seat.board.plan.registry.limits();
        let keys = self.routers.iter().map(|router| router.key_hashers(entries, limits)).collect::<Result<_, _>>()?;
        let types = entries.iter().map(|entry| ValueType {
            name: entry.name.to_owned(),
            id: entry.header.id,
            fingerprint: entry.header.fingerprint,
        });
        let layout = Layout { stream, types: types.collect() };
        let description = tuplewire_core::to_vec(&layout).map_err(|why| why.to_string())?;
        self.layouts.insert(headers, layouts.len());
        layouts.push(KnownLayout { meter: seat.mailbox.meter.add_layout(&layout), layout, description, keys });
        Ok(*self.layout.insert(layouts.len() - 1))
    }
}

#[inline(never)]
fn find_targets(
    seat: &Seat,
    known: &KnownLayout,
    (routers, record): (&mut [Router], &Record),
    direct: Option<TaskId>,
    targets: &mut Targets,
) -> Result<(), String> {
    let (plan, source) = (&*seat.board.plan, seat.mailbox.task);
    let sender = plan.graph.component_of(source);
    let tuple = Tuple { registry: &plan.registry, sender, source, layout: &known.layout, record: record.bytes() };
    targets.tasks.clear();
    targets.links.clear();
    for (router, key) in routers.iter_mut().zip(&known.keys) {
        router.route(&tuple, key, direct, targets)?;
    }
    if let Some(task) = direct.filter(|_| targets.tasks.is_empty()) {
        return Err(format!("task {task} does not subscribe to it"));
    }
    // The sink is the last of all tasks, and none of the user's.
    targets.tasks.pop_if(|last| plan.graph.component_of(*last).is_sink());
    if plan.config.debug {
        log(&sender.streams[known.layout.stream], record, &targets.tasks, plan);
    }
    Ok(())
}

#[inline(always)]
fn push(seat: &Seat, link: usize, layout: (usize, &[u8]), record: &[u8], anchor: &Anchor) -> Result<(), Error> {
    let mut outbox = seat.mailbox.outbox.lock();
    let is_blocked = outbox.push(link, layout, record, anchor, |packet| seat.board.send(packet));
    let is_news = outbox.request_flush();
    drop(outbox);
    if is_news {
        seat.board.flush_soon(seat.mailbox.task);
    }
    if is_blocked { wait_for_credit(seat, link) } else { Ok(()) }
}

fn component_of(seat: &Seat) -> &Component {
    seat.board.plan.graph.component_of(seat.mailbox.task)
}

fn stream_of(seat: &Seat, position: usize) -> &Stream {
    &component_of(seat).streams[position]
}

#[cold]
fn wait_for_credit(seat: &Seat, link: usize) -> Result<(), Error> {
    while seat.mailbox.outbox.lock().is_blocked(link) {
        seat.wait()?;
    }
    Ok(())
}

#[cold]
fn refusal(stream: &Stream, why: &dyn Display) -> Error {
    Error::new(ErrorKind::Emit, format_args!("cannot emit on `{}`: {why}", stream.id))
}

#[cold]
fn misuse(stream: &Stream, record: &Record, direct: Option<TaskId>) -> String {
    match (stream.direct, direct) {
        _ if record.count() != stream.fields.len() => {
            format!("it needs a value for each of its fields ({}), and got {}", quoted(&stream.fields), record.count())
        }
        (true, None) => {
            "it is a direct stream; name the task with `emit_direct`, or with `to` after `tracked` or `anchored`"
                .to_owned()
        }
        (false, Some(_)) => {
            "it is not a direct stream; declare it with `emits_direct`, and take it by a `direct` grouping".to_owned()
        }
        _ => "the values together are over the size limit; send less, or raise `Limits::max_size`".to_owned(),
    }
}

#[cold]
fn log(stream: &Stream, record: &Record, receivers: &[TaskId], plan: &Plan) {
    let values = record.types().iter().enumerate().map(|(position, entry)| {
        let body = field_body(record.bytes(), position).unwrap_or_default();
        Datum::decode(&entry.schema, body, 0, plan.registry.limits(), None)
            .map_or_else(|why| why.to_string(), |value| value.summary())
    });
    tracing::info!(target: "tuplewire", stream = %stream.id, ?receivers, "emit ({})", values.collect::<Vec<_>>().join(", "));
}
