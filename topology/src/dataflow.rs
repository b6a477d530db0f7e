//! The timely dataflow that tells a worker when a component's input is complete.
//!
//! It mirrors the topology, with an operator for each component. Each task has a capability of its component's
//! operator, and gives it up after its last batch has left. Timely tells all workers, and works out each operator's
//! frontier. When that is empty, no task upstream can emit any more.
//!
//! No tuple passes through the operators, so tuples and credit cause no progress traffic. They need not be counted
//! either: a worker's progress messages take the same connection as its batches, behind them. So when a frontier
//! has passed, all earlier batches are in the mailboxes.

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
use crate::graph::Graph;

/// The operators' streams carry nothing.
type Nothing = Vec<()>;

pub(crate) struct Dataflow {
    /// The activator makes the operator report that the capability is gone.
    capabilities: BTreeMap<TaskId, (Capability<u64>, Activator)>,
    worker: Worker,
    /// The positions of the components whose input has ended since the last step.
    ended: Rc<RefCell<Vec<usize>>>,
}

impl Dataflow {
    /// `is_own` picks the tasks whose end this worker reports.
    pub fn new(allocator: Allocator, graph: &Graph, is_own: impl Fn(TaskId) -> bool) -> Self {
        let config = Config::default().progress_mode(ProgressMode::Eager).idle_spin(Default::default());
        // Without a clock, a timely worker never parks.
        let mut worker = Worker::new(config, allocator, Some(Instant::now()));
        let ended = Rc::default();
        let mut capabilities = BTreeMap::new();
        worker.dataflow(|scope| {
            let mut upstream_first = Vec::from_iter(graph.components.iter().enumerate());
            upstream_first.sort_by_key(|(_, component)| component.rank);
            let mut outputs = BTreeMap::new();
            for (position, component) in upstream_first {
                let inputs = component.sources.iter().map(|source| Stream::clone(&outputs[source])).collect();
                let output = add_operator(scope, position, inputs, Rc::clone(&ended), |capability, activator| {
                    for &task in component.tasks.iter().filter(|&&task| is_own(task)) {
                        capabilities.insert(task, (capability.clone(), activator.clone()));
                    }
                });
                outputs.insert(position, output);
            }
        });
        Self { capabilities, worker, ended }
    }

    /// Call it after the task's last batch has been sent.
    pub fn finish(&mut self, task: TaskId) {
        if let Some((_capability, activator)) = self.capabilities.remove(&task) {
            activator.activate();
        }
    }

    /// Lets timely work. With `may_park`, a thread that has nothing to do sleeps until it is unparked.
    /// Returns the components whose input has now ended.
    pub fn step(&mut self, may_park: bool) -> Vec<usize> {
        self.worker.step_or_park((!may_park).then(Default::default));
        self.ended.take()
    }

    /// Whether every task of every worker has finished.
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

fn add_operator<'s>(
    scope: Scope<'s, u64>,
    position: usize,
    inputs: Vec<Stream<'s, u64, Nothing>>,
    ended: Rc<RefCell<Vec<usize>>>,
    share_capability: impl FnOnce(&Capability<u64>, &Activator),
) -> Stream<'s, u64, Nothing> {
    let mut operator = OperatorBuilder::new(format!("component {position}"), scope);
    let mut is_open = !inputs.is_empty();
    for input in inputs {
        operator.new_input(input, Pipeline);
    }
    let (_, output) = operator.new_output();
    let activator = scope.activator_for(operator.operator_info().address);
    operator.build(|capabilities| {
        share_capability(&capabilities[0], &activator);
        move |frontiers| {
            if is_open && frontiers.iter().all(|frontier| frontier.is_empty()) {
                is_open = false;
                ended.borrow_mut().push(position);
            }
        }
    });
    output
}
