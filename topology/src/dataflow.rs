//! The timely dataflow that tells a worker when a component's input is complete, and when an epoch is.
//!
//! It mirrors the topology, with an operator for each component. Each task has a capability of its component's
//! operator, and moves it on after the last batch of an epoch has left. Timely tells all workers, and works out each
//! operator's frontier. When that is empty, no task upstream can emit any more.
//!
//! No tuple passes through the operators, so tuples and credit cause no progress traffic. They need not be counted
//! either: a worker's progress messages take the same connection as its batches, behind them. So when a frontier
//! has passed, all earlier batches are in the mailboxes.
//!
//! With checkpoints, there is also a pair of operators for each [`Signal`]. With event time, the topology is mirrored a
//! second time for that, and each spout task has two pairs by which idle ones follow it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use timely::communication::Allocator;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::Capability;
use timely::dataflow::operators::generic::builder_rc::OperatorBuilder;
use timely::dataflow::{Scope, Stream};
use timely::scheduling::Activator;
use timely::worker::{Config, ProgressMode, Worker};

use crate::TaskId;
use crate::graph::{Graph, Plan, Role};
use crate::protocol::{END, Input, TimeNews};

/// The operators' streams carry nothing.
type Nothing = Vec<()>;

/// A frontier that all workers watch for the sake of checkpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signal {
    /// The epoch in which spouts are to emit. The first worker moves it.
    Epoch,
    /// It ends when the spouts may start. The first worker moves it.
    Start,
    /// It ends when no spout task has any more input.
    SpoutInput,
    /// It ends when every worker has seen that, and starts no drain any more. So all tasks agree in their `finish` on
    /// whether the input was complete, and so does the checkpoint.
    Drainable,
    /// It reaches the first epoch when all tasks have opened, and passes an epoch when every worker has saved that.
    Saved,
    /// One above the last epoch that is committed. The first worker moves it.
    Committed,
}

impl Signal {
    pub const ALL: [Self; 6] =
        [Self::Epoch, Self::Start, Self::SpoutInput, Self::Drainable, Self::Saved, Self::Committed];

    fn holders(self, plan: &Plan) -> Vec<Holder> {
        match self {
            Self::Epoch | Self::Start | Self::Committed => vec![Holder::Worker(0, self)],
            Self::SpoutInput => plan.graph.spout_tasks().map(Holder::SpoutInput).collect(),
            Self::Drainable | Self::Saved => (0..plan.workers()).map(|worker| Holder::Worker(worker, self)).collect(),
        }
    }
}

/// Whose capability it is, and for what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Holder {
    Output(TaskId),
    SpoutInput(TaskId),
    Worker(usize, Signal),
    /// The event time of a task's output.
    Time(TaskId),
    /// The event time that a spout task's own tuples have reached.
    Reached(TaskId),
    /// How often a spout task has become idle or active.
    Idleness(TaskId),
}

impl Holder {
    pub fn worker(self, plan: &Plan) -> usize {
        match self {
            Self::Output(task)
            | Self::SpoutInput(task)
            | Self::Time(task)
            | Self::Reached(task)
            | Self::Idleness(task) => plan.worker_of(task),
            Self::Worker(worker, _) => worker,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Frontier {
    /// The input of the component at this position.
    Input(usize),
    Signal(Signal),
    /// As [`Input`](Self::Input), in event time.
    Time(usize),
    Reached(TaskId),
    Idleness(TaskId),
}

/// Event times map onto timely's in order, so that the end of time is [`END`].
pub(crate) fn timestamp_of(time: i64) -> u64 {
    time.abs_diff(i64::MIN)
}

fn time_of(timestamp: u64) -> i64 {
    i64::MIN.wrapping_add_unsigned(timestamp)
}

impl Frontier {
    /// What tasks are told when it has moved.
    pub fn inputs(self, to: u64, graph: &Graph) -> impl Iterator<Item = (TaskId, Input)> {
        let components = graph.components.iter().enumerate();
        let tasks = components.flat_map(|(position, it)| it.tasks.iter().map(move |&task| (task, position, it.role)));
        tasks.filter_map(move |(task, position, role)| match (self, role) {
            (Self::Input(bolt), _) if bolt == position => Some((task, Input::Complete(to))),
            (Self::Signal(Signal::Epoch), Role::Spout) => Some((task, Input::Complete(to))),
            (Self::Signal(Signal::Start), Role::Spout) => Some((task, Input::Start)),
            (Self::Signal(Signal::Committed), _) => Some((task, Input::Committed(to))),
            (Self::Time(bolt), Role::Bolt) if bolt == position => {
                Some((task, Input::Time(TimeNews::Frontier(time_of(to)))))
            }
            (Self::Reached(peer), Role::Spout) if to != END => {
                Some((task, Input::Time(TimeNews::Reached(peer, time_of(to)))))
            }
            // `END` is odd too.
            (Self::Idleness(peer), Role::Spout) => Some((task, Input::Time(TimeNews::Idle(peer, to % 2 == 1)))),
            _ => None,
        })
    }
}

/// The frontiers that have moved, and where to.
type Moves = Rc<RefCell<Vec<(Frontier, u64)>>>;

pub(crate) struct Dataflow {
    /// The activator makes the operator report that the capability has moved.
    capabilities: BTreeMap<Holder, (Capability<u64>, Activator)>,
    worker: Worker,
    moves: Moves,
    /// With event time, the spout tasks that have not finished.
    open_spouts: usize,
}

impl Dataflow {
    /// `is_own` picks the capabilities that this worker moves.
    pub fn new(allocator: Allocator, plan: &Plan, is_own: impl Fn(Holder) -> bool) -> Self {
        let config = Config::default().progress_mode(ProgressMode::Eager).idle_spin(Default::default());
        // Without a clock, a timely worker never parks.
        let mut worker = Worker::new(config, allocator, Some(Instant::now()));
        let moves = Moves::default();
        let mut capabilities = BTreeMap::new();
        worker.dataflow(|scope| {
            let mut add = |frontier, inputs, holders: Vec<Holder>| {
                add_operator(scope, frontier, inputs, Rc::clone(&moves), |capability, activator| {
                    for holder in holders.into_iter().filter(|&holder| is_own(holder)) {
                        capabilities.insert(holder, (capability.clone(), activator.clone()));
                    }
                })
            };
            let mut upstream_first = Vec::from_iter(plan.graph.components.iter().enumerate());
            upstream_first.sort_by_key(|(_, component)| component.rank);
            let mut mirror = |frontier: fn(usize) -> Frontier, holder: fn(TaskId) -> Holder| {
                let mut outputs = BTreeMap::new();
                for &(position, component) in &upstream_first {
                    let inputs = component.sources.iter().map(|source| Stream::clone(&outputs[source])).collect();
                    let holders = component.tasks.iter().copied().map(holder).collect();
                    outputs.insert(position, add(frontier(position), inputs, holders));
                }
            };
            mirror(Frontier::Input, Holder::Output);
            let mut pairs = Vec::new();
            if plan.graph.has_event_time {
                mirror(Frontier::Time, Holder::Time);
                for task in plan.graph.spout_tasks() {
                    pairs.push((Frontier::Reached(task), vec![Holder::Reached(task)]));
                    pairs.push((Frontier::Idleness(task), vec![Holder::Idleness(task)]));
                }
            }
            if plan.options().has_checkpoints() {
                pairs.extend(Signal::ALL.map(|signal| (Frontier::Signal(signal), signal.holders(plan))));
            }
            for (frontier, holders) in pairs {
                let source = add(frontier, Vec::new(), holders);
                add(frontier, vec![source], Vec::new());
            }
        });
        Self { capabilities, worker, moves, open_spouts: plan.graph.spout_tasks().count() }
    }

    /// Moves a capability forward, or gives it up at [`END`].
    pub fn advance(&mut self, holder: Holder, to: u64) {
        let Some((capability, activator)) = self.capabilities.get_mut(&holder) else { return };
        activator.activate();
        if to == END {
            self.capabilities.remove(&holder);
        } else {
            capability.downgrade(&to);
        }
    }

    /// Lets timely work. With `may_park`, a thread that has nothing to do sleeps until it is unparked.
    /// Returns the frontiers that have moved.
    pub fn step(&mut self, may_park: bool) -> Vec<(Frontier, u64)> {
        self.worker.step_or_park((!may_park).then(Default::default));
        let mut moves = self.moves.take();
        let finished = moves.iter().filter(|moved| matches!(moved, (Frontier::Idleness(_), END))).count();
        self.open_spouts -= finished;
        // Had a task given this up as it finished, its peers might never have seen how far it came.
        if finished > 0 && self.open_spouts == 0 {
            let reached = self.capabilities.keys().filter(|holder| matches!(holder, Holder::Reached(_)));
            for holder in Vec::from_iter(reached.copied()) {
                self.advance(holder, END);
            }
        }
        // A task moves its event time before it ends an epoch, and its receivers must see the two in that order.
        moves.sort_by_key(|(frontier, _)| !matches!(frontier, Frontier::Time(_)));
        moves
    }

    /// Whether every capability of every worker has been given up.
    pub fn is_complete(&self) -> bool {
        !self.worker.has_dataflows()
    }
}

impl Drop for Dataflow {
    /// The worker and its dataflow refer to each other, and would keep the connections open.
    fn drop(&mut self) {
        for dataflow in self.worker.installed_dataflows() {
            self.worker.drop_dataflow(dataflow);
        }
    }
}

/// An operator with inputs reports their frontier as `watched`.
fn add_operator<'s>(
    scope: Scope<'s, u64>,
    watched: Frontier,
    inputs: Vec<Stream<'s, u64, Nothing>>,
    moves: Moves,
    share_capability: impl FnOnce(&Capability<u64>, &Activator),
) -> Stream<'s, u64, Nothing> {
    let mut operator = OperatorBuilder::new(format!("{watched:?}"), scope);
    let mut reported = if inputs.is_empty() { END } else { 0 };
    for input in inputs {
        operator.new_input(input, Pipeline);
    }
    let (_, output) = operator.new_output();
    let activator = scope.activator_for(operator.operator_info().address);
    operator.build(|capabilities| {
        share_capability(&capabilities[0], &activator);
        move |frontiers| {
            let least = frontiers.iter().filter_map(|input| input.frontier().first().copied()).min().unwrap_or(END);
            if least > reported {
                reported = least;
                moves.borrow_mut().push((watched, least));
            }
        }
    });
    output
}
