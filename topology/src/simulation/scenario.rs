//! What is simulated: a topology, how its components behave, and what goes wrong.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use crate::graph::{Declared, Grouping, Plan, Role, Stream, validate};
use crate::{Config, DEFAULT_STREAM};

pub(super) const MILLISECOND: Duration = Duration::from_millis(1);
pub(super) const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub(super) struct Scenario {
    pub nodes: Vec<Node>,
    pub config: Config,
    pub link_delay: RangeInclusive<Duration>,
    pub faults: Vec<(Duration, Fault)>,
    /// Without them a spout emits until credit stops it, and a bolt runs what has timed out.
    pub has_window_and_expiry: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub tasks: usize,
    /// A spout has none.
    pub inputs: Vec<(usize, Route)>,
    /// What each task of a spout emits.
    pub tuples: u64,
    pub is_tracked: bool,
    /// The time that a tuple takes, by its number.
    pub work: Work,
    /// The tuples that a bolt emits for each input.
    pub fan_out: u64,
    pub failures_per_mille: u8,
    pub hold: Option<Hold>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Work {
    Exactly(Duration),
    UpTo(Duration),
    By(fn(u64) -> Duration),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Route {
    Shuffle,
    Key,
    All,
}

/// When a bolt releases the inputs that it holds. At the end of its input it releases all.
#[derive(Clone, Copy, Debug)]
pub(super) enum Hold {
    EveryTick(Duration),
    /// When it has so many.
    InBatches(usize),
    /// Another thread takes so long for each.
    OneByOne(Duration),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    Kill { worker: usize },
    Pause { worker: usize, time: Duration },
    Drain,
}

pub(super) fn spout(tasks: usize, tuples: u64) -> Node {
    let work = Work::Exactly(Duration::from_micros(1));
    Node { tasks, inputs: Vec::new(), tuples, is_tracked: true, work, fan_out: 1, failures_per_mille: 0, hold: None }
}

pub(super) fn bolt(tasks: usize, source: usize, work: Duration) -> Node {
    Node { inputs: vec![(source, Route::Shuffle)], work: Work::Exactly(work), ..spout(tasks, 0) }
}

impl Scenario {
    /// On two workers, with default settings and no faults.
    pub fn of(nodes: impl Into<Vec<Node>>) -> Self {
        Self {
            nodes: nodes.into(),
            config: Config::default().workers(2),
            link_delay: Duration::from_micros(20)..=Duration::from_micros(200),
            faults: Vec::new(),
            has_window_and_expiry: true,
        }
    }

    pub fn random(random: &mut fastrand::Rng) -> Self {
        let spouts = random.usize(1..=2);
        let workers = random.usize(1..=4);
        let mut nodes = Vec::new();
        for _ in 0..spouts {
            nodes.push(Node { is_tracked: random.u8(0..4) > 0, ..spout(random.usize(1..=3), random.u64(0..60)) });
        }
        for position in spouts..spouts + random.usize(1..=4) {
            let mut sources = vec![random.usize(..position), random.usize(..position)];
            sources.dedup();
            let routes = [Route::Shuffle, Route::Shuffle, Route::Key, Route::Key, Route::All];
            let holds =
                [Hold::EveryTick(random.u32(1..3000) * MILLISECOND), Hold::OneByOne(random.u32(0..20) * MILLISECOND)];
            nodes.push(Node {
                inputs: sources.into_iter().map(|source| (source, routes[random.usize(..5)])).collect(),
                work: Work::UpTo(Duration::from_micros(10u64.pow(random.u32(0..=5)))),
                fan_out: random.u64(0..=2),
                failures_per_mille: if random.bool() { 0 } else { random.u8(0..20) },
                hold: holds.get(random.usize(..6)).copied(),
                ..bolt(random.usize(1..=4), 0, Duration::ZERO)
            });
        }
        let fault = |random: &mut fastrand::Rng| match random.u8(0..8) {
            0..3 => Fault::Kill { worker: random.usize(..workers) },
            3..7 => Fault::Pause { worker: random.usize(..workers), time: random.u32(1..60) * SECOND },
            _ => Fault::Drain,
        };
        let moment = |random: &mut fastrand::Rng| Duration::from_micros(random.u64(..1 << 24) >> random.u32(0..16));
        let config = Config::default()
            .workers(workers)
            .restarts(10)
            .peer_timeout(random.u32(5..100) * SECOND)
            .max_pending([1, 7, 8192][random.usize(..3)])
            .message_timeout((random.u8(0..5) > 0).then(|| random.u32(20..60) * SECOND));
        let interval = Duration::from_micros(10u64.pow(random.u32(3..=6)));
        Self {
            config: if random.bool() { config.checkpoints("never written", interval) } else { config },
            link_delay: Duration::ZERO..=Duration::from_micros(10u64.pow(random.u32(1..=5))),
            faults: (0..random.usize(0..4)).map(|_| (moment(random), fault(random))).collect(),
            ..Self::of(nodes)
        }
    }

    pub fn plan(&self) -> Plan {
        let declare = |(position, node): (usize, &Node)| {
            let name = position.to_string();
            let role = if node.inputs.is_empty() { Role::Spout } else { Role::Bolt };
            let stream = Stream {
                id: (&name, DEFAULT_STREAM).into(),
                fields: vec!["emit".to_owned()],
                direct: false,
                subscribers: Vec::new(),
            };
            let inputs = node.inputs.iter().map(|(source, _)| (source.to_string().into(), Grouping::Shuffle)).collect();
            Declared { streams: vec![stream], inputs, ..Declared::new(name, role, node.tasks) }
        };
        let graph = validate("simulated".to_owned(), self.nodes.iter().enumerate().map(declare).collect(), Vec::new());
        static REGISTRY: std::sync::LazyLock<tuplewire_core::Registry> =
            std::sync::LazyLock::new(|| tuplewire_core::Registry::builder().build().unwrap());
        Plan::new(Arc::new(graph.unwrap()), self.config.clone().registry(REGISTRY.clone())).unwrap()
    }
}

pub(super) fn between(range: &RangeInclusive<Duration>, random: &mut fastrand::Rng) -> Duration {
    Duration::from_nanos(random.u64(range.start().as_nanos() as u64..=range.end().as_nanos() as u64))
}
