//! Turns declarations into a graph, or says all that is wrong with them.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::components::MAX_TASKS;
use super::{
    Component, DIRECT_IS_NOT_COLLECTED, Graph, Grouping, Role, Stream, StreamRef, Timing, declaring_methods, quoted,
};
use crate::config::LONGEST;
use crate::{Error, ErrorKind};

const SINK: &str = "collect()";

/// A component as the user has declared it.
pub(crate) struct Declared {
    pub name: String,
    pub role: Role,
    pub parallelism: usize,
    pub tasks: Option<usize>,
    pub streams: Vec<Stream>,
    pub inputs: Vec<(StreamRef, Grouping)>,
    pub tick: Option<Duration>,
    pub max_held: usize,
    pub timing: Timing,
    /// What the builder has found wrong with it.
    pub problems: Vec<String>,
    /// The stream for a window's late tuples.
    pub late_stream: Option<String>,
}

impl Declared {
    pub fn new(name: String, role: Role, parallelism: usize) -> Self {
        Self {
            name,
            role,
            parallelism,
            tasks: None,
            streams: Vec::new(),
            inputs: Vec::new(),
            tick: None,
            max_held: usize::MAX,
            timing: Timing::default(),
            problems: Vec::new(),
            late_stream: None,
        }
    }
}

pub(crate) fn validate(name: String, mut components: Vec<Declared>, collected: Vec<StreamRef>) -> Result<Graph, Error> {
    let mut problems = Vec::new();
    check_names("topology", [&name], "", &mut problems);
    check_names("component", components.iter().map(|component| &component.name), "", &mut problems);
    for component in components.iter() {
        check_alone(component, &mut problems);
    }
    if !components.iter().any(|component| matches!(component.role, Role::Spout)) {
        problems.push("it has no spout".to_owned());
    }
    if components.iter().map(task_count).fold(0, usize::saturating_add) > MAX_TASKS {
        problems.push(format!("it has more than {MAX_TASKS} tasks"));
    }
    let positions: HashMap<_, _> =
        components.iter().enumerate().map(|(position, it)| (it.name.clone(), position)).collect();
    if !collected.is_empty() {
        let inputs = collected.into_iter().map(|stream| (stream, Grouping::Global)).collect();
        components.push(Declared { inputs, ..Declared::new(SINK.to_owned(), Role::Sink, 1) });
    }
    let feeders = subscribe(&mut components, &positions, &mut problems);
    let ranks = ranks(&feeders).unwrap_or_else(|cycle| {
        let names: Vec<_> = cycle.iter().map(|&position| format!("`{}`", components[position].name)).collect();
        problems
            .push(format!("there is a cycle, on which full queues would wait for one another: {}", names.join(" -> ")));
        Vec::new()
    });
    if !problems.is_empty() {
        let lines: Vec<_> = problems.iter().map(|problem| format!("\n- {problem}")).collect();
        return Err(Error::new(
            ErrorKind::Topology,
            format_args!("the topology {name:?} cannot be built:{}", lines.concat()),
        ));
    }
    let has_event_time = components.iter().any(|component| component.timing.is_declared);
    let components = components.into_iter().zip(feeders).zip(ranks).map(|((declared, sources), rank)| {
        let Declared { name, role, parallelism, tasks, streams, tick, max_held, timing, .. } = declared;
        Component {
            name,
            role,
            executors: parallelism,
            fixed_tasks: tasks,
            tasks: Vec::new(),
            streams,
            tick,
            max_held,
            timing,
            sources,
            rank,
            senders: 0,
        }
    });
    Ok(Graph { name, components: components.collect(), has_event_time, owners: Vec::new() }.with_tasks())
}

fn task_count(component: &Declared) -> usize {
    component.tasks.unwrap_or(component.parallelism)
}

fn check_names<'a>(kind: &str, names: impl IntoIterator<Item = &'a String>, place: &str, problems: &mut Vec<String>) {
    let mut seen = HashSet::new();
    for name in names {
        if name.is_empty() || name.contains(char::is_control) {
            problems.push(format!("the {kind} name {name:?}{place} is empty or has a control character"));
        } else if !seen.insert(name) {
            problems.push(format!("the {kind} `{name}`{place} is declared twice"));
        }
    }
}

fn check_alone(component: &Declared, problems: &mut Vec<String>) {
    let name = &component.name;
    if component.parallelism == 0 || component.tasks == Some(0) {
        problems.push(format!("`{name}` needs at least one executor and one task"));
    }
    if matches!(component.role, Role::Bolt) && component.inputs.is_empty() {
        problems.push(format!("the bolt `{name}` subscribes to nothing; give it an input such as `.shuffle(source)`"));
    }
    if component.tick.is_some_and(|tick| tick.is_zero() || tick > LONGEST) {
        problems.push(format!("the tick interval of `{name}` must be above zero and under ten years"));
    }
    problems.extend(component.problems.iter().map(|problem| format!("`{name}` {problem}")));
    if component.timing.idle_after.is_some_and(|time| time > LONGEST) {
        problems.push(format!("`idle_after` of `{name}` must be under ten years"));
    }
    if let Some(late) =
        component.late_stream.as_ref().filter(|&late| component.streams.iter().all(|it| it.id.stream != *late))
    {
        problems.push(format!(
            "`{name}` sends late tuples to `{late}`; declare that with `emits_on` and the fields of its input"
        ));
    }
    if component.max_held == 0 {
        problems.push(format!("`max_held` of `{name}` must be at least 1"));
    }
    check_names("stream", component.streams.iter().map(|stream| &stream.id.stream), &format!(" of `{name}`"), problems);
    for stream in &component.streams {
        check_names("field", &stream.fields, &format!(" of `{}`", stream.id), problems);
    }
}

/// Enters each input as its stream's subscriber, and returns the components that feed each one.
fn subscribe(
    components: &mut [Declared],
    positions: &HashMap<String, usize>,
    problems: &mut Vec<String>,
) -> Vec<Vec<usize>> {
    let mut feeders = vec![Vec::new(); components.len()];
    for position in 0..components.len() {
        let name = components[position].name.clone();
        let is_sink = matches!(components[position].role, Role::Sink);
        for (source, grouping) in std::mem::take(&mut components[position].inputs) {
            let subscribed =
                find_stream(components, positions, &name, &source, &grouping).and_then(|(feeder, stream)| {
                    if is_sink && stream.direct {
                        return Err(DIRECT_IS_NOT_COLLECTED.to_owned());
                    }
                    check_subscription(stream, position, &grouping)?;
                    stream.subscribers.push((position, grouping));
                    Ok(feeder)
                });
            match subscribed {
                Ok(feeder) if !feeders[position].contains(&feeder) => feeders[position].push(feeder),
                Ok(_) => {}
                Err(why) => problems.push(format!("`{name}` cannot take `{source}`: {why}")),
            }
        }
    }
    feeders
}

fn find_stream<'c>(
    components: &'c mut [Declared],
    positions: &HashMap<String, usize>,
    subscriber: &str,
    source: &StreamRef,
    grouping: &Grouping,
) -> Result<(usize, &'c mut Stream), String> {
    let Some(&feeder) = positions.get(&source.component) else {
        let others = positions.keys().map(String::as_str).filter(|name| *name != subscriber);
        let nearest = tuplewire_core::internal::nearest(&source.component, others);
        return Err(format!("there is no such component; the nearest: {nearest}"));
    };
    let streams = &mut components[feeder].streams;
    match streams.iter().position(|stream| stream.id == *source) {
        Some(found) => Ok((feeder, &mut streams[found])),
        None => Err(format!(
            "`{}` does not declare the stream `{}` with {}; it declares: {}",
            source.component,
            source.stream,
            declaring_methods(matches!(grouping, Grouping::Direct)),
            quoted(streams.iter().map(|stream| &stream.id.stream)),
        )),
    }
}

fn check_subscription(stream: &Stream, subscriber: usize, grouping: &Grouping) -> Result<(), String> {
    let unknown_field = grouping.key().and_then(|key| key.iter().find(|field| !stream.fields.contains(field)));
    if let Some(field) = unknown_field {
        return Err(format!("the stream has no field `{field}`; it has {}", quoted(&stream.fields)));
    }
    Err(match (stream.direct, matches!(grouping, Grouping::Direct)) {
        (true, false) => "the stream is direct, so only a `direct` grouping can take it",
        (false, true) => "a `direct` grouping needs a stream declared with `emits_direct`",
        _ if grouping.key().is_some_and(<[_]>::is_empty) => {
            "the key has no fields; `global` sends everything to one task"
        }
        _ if stream.subscribers.iter().any(|(position, _)| *position == subscriber) => {
            "it subscribes to that stream twice"
        }
        _ => return Ok(()),
    }
    .to_owned())
}

/// Each component's distance from the spouts, or else the members of one cycle in the order of flow.
fn ranks(feeders: &[Vec<usize>]) -> Result<Vec<usize>, Vec<usize>> {
    let mut subscribers = vec![Vec::new(); feeders.len()];
    for (position, feeders) in feeders.iter().enumerate() {
        for &feeder in feeders {
            subscribers[feeder].push(position);
        }
    }
    let mut unranked_feeders: Vec<_> = feeders.iter().map(Vec::len).collect();
    let mut ready: Vec<_> = (0..feeders.len()).filter(|&position| feeders[position].is_empty()).collect();
    let mut ranks = vec![0; feeders.len()];
    while let Some(position) = ready.pop() {
        for &next in &subscribers[position] {
            ranks[next] = ranks[next].max(ranks[position] + 1);
            unranked_feeders[next] -= 1;
            if unranked_feeders[next] == 0 {
                ready.push(next);
            }
        }
    }
    // Whatever is left has a feeder that is left too, so walking upstream must come round.
    let is_left = |position: &usize| unranked_feeders[*position] > 0;
    let upstream = |position: &usize| feeders[*position].iter().copied().find(is_left);
    let Some(on_cycle) = std::iter::successors((0..feeders.len()).find(is_left), upstream).nth(feeders.len()) else {
        return Ok(ranks);
    };
    let others = std::iter::successors(upstream(&on_cycle), upstream).take_while(|&position| position != on_cycle);
    let mut cycle: Vec<_> = [on_cycle].into_iter().chain(others).chain([on_cycle]).collect();
    cycle.reverse();
    Err(cycle)
}
