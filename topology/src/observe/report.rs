//! What a run leaves behind.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::rows::Rows;
use super::tasks::{TaskLoad, bottleneck, skewed};
use crate::counters::{AllTasks, Counters, Load, Snapshot, Stop, Traffic};
use crate::graph::Plan;
use crate::{Error, ErrorKind, Row, StreamRef, TaskId, Tuple};

/// The collected tuples and the counters of a run, restarts included. It displays as a table.
///
/// Tuples that were collected before a restart stay, so a spout that starts over repeats them. With
/// [checkpoints](crate::Config::checkpoints) none is repeated, and each appears when its epoch is committed.
/// In a cluster, each host has its own worker's counters and the [`tasks`](Self::tasks) of all, and the first has all
/// the tuples.
///
/// ```
/// # use tuplewire_topology::{Config, Topology};
/// let mut topology = Topology::builder("words");
/// topology.spout_of("words", [("to",), ("be",)]).emits(["word"]);
/// topology.collect("words");
///
/// let report = topology.build()?.run_local(Config::default())?;
/// assert_eq!(report.rows::<(&str,)>("words")?, [("to",), ("be",)]);
/// assert_eq!(report.components()["words"].emitted, 2);
/// # Ok::<(), tuplewire_topology::Error>(())
/// ```
#[derive(Clone)]
pub struct Report {
    pub(super) plan: Arc<Plan>,
    pub(super) rows: Rows,
    pub(crate) totals: Snapshot,
    /// While the run lasts, the tasks' counters of a few seconds ago.
    pub(crate) earlier_tasks: AllTasks,
    /// When the last checkpoint was committed, and its size.
    pub(crate) checkpoint: Option<(SystemTime, u64)>,
    pub(crate) elapsed: Duration,
    pub(crate) restarts: u32,
    pub(crate) resumed_epoch: Option<u64>,
    pub(crate) committed_epoch: Option<u64>,
}

impl Report {
    pub(crate) fn new(plan: Arc<Plan>) -> Self {
        let mut totals = Snapshot::default();
        totals.components.extend(plan.graph.declared().map(|component| (component.name.clone(), Counters::default())));
        Self {
            rows: Rows::new(&plan),
            plan,
            totals,
            earlier_tasks: AllTasks::new(),
            checkpoint: None,
            elapsed: Duration::ZERO,
            restarts: 0,
            resumed_epoch: None,
            committed_epoch: None,
        }
    }

    #[cfg(feature = "dashboard")]
    pub(super) fn without_rows(&self) -> Self {
        Self {
            plan: self.plan.clone(),
            rows: Rows::new(&self.plan),
            totals: self.totals.clone(),
            earlier_tasks: self.earlier_tasks.clone(),
            ..*self
        }
    }

    pub(crate) fn add_rows(&mut self, source: TaskId, batch: &[u8]) -> Result<(), Error> {
        self.rows
            .add(&self.plan, source, batch)
            .ok_or_else(|| Error::new(ErrorKind::Damaged, "a batch of collected tuples is damaged"))
    }

    /// A collected stream, each tuple decoded as a Rust tuple. One task's are in the order of their emits.
    ///
    /// # Errors
    /// If the stream is not collected, or a tuple has other types.
    pub fn rows<'a, R: Row<'a>>(&'a self, stream: impl Into<StreamRef>) -> Result<Vec<R>, Error> {
        self.rows.of(&self.plan, &stream.into())?.map(|tuple| tuple.row()).collect()
    }

    /// A collected stream, not yet decoded.
    ///
    /// # Errors
    /// If the stream is not collected.
    pub fn tuples<'a>(&'a self, stream: impl Into<StreamRef>) -> Result<Vec<Tuple<'a>>, Error> {
        Ok(self.rows.of(&self.plan, &stream.into())?.collect())
    }

    pub(crate) fn row_count(&self, stream: &StreamRef) -> Result<usize, Error> {
        self.rows.count(&self.plan, stream)
    }

    /// The counters of each component, by its name.
    pub fn components(&self) -> &BTreeMap<String, Counters> {
        &self.totals.components
    }

    /// The busy and blocked time of each component, and the tuples that it skipped, by its name.
    pub fn load(&self) -> BTreeMap<String, Load> {
        self.totals.load()
    }

    /// The load of each task. Those of other hosts are up to a quarter of a second old.
    pub fn tasks(&self) -> Vec<TaskLoad> {
        self.totals.tasks.iter().map(|(task, counts)| TaskLoad::new(&self.plan, *task, counts)).collect()
    }

    /// The task that holds the topology back, if any thread is busy for half of its time or more.
    ///
    /// While the run lasts, this and [`skewed`](Self::skewed) are about the last five seconds, and then about all of it.
    pub fn bottleneck(&self) -> Option<TaskLoad> {
        let tasks = self.recent_tasks();
        bottleneck(&self.plan, &tasks).and_then(|task| Some(TaskLoad::new(&self.plan, task, tasks.get(&task)?)))
    }

    /// The tasks to which a `fields` grouping sends twice as many tuples as to their bolt's other tasks, or more.
    pub fn skewed(&self) -> Vec<TaskLoad> {
        let tasks = self.recent_tasks();
        skewed(&self.plan, &tasks).keys().map(|task| TaskLoad::new(&self.plan, *task, &tasks[task])).collect()
    }

    pub(super) fn recent_tasks(&self) -> AllTasks {
        let recent = self.totals.tasks.iter().map(|(task, counts)| match self.earlier_tasks.get(task) {
            Some(earlier) => (*task, counts.since(earlier)),
            None => (*task, counts.clone()),
        });
        recent.collect()
    }

    /// A sentence for the bottleneck, and one for each task that is skewed.
    pub(super) fn findings(&self) -> Vec<String> {
        let bottleneck = self.bottleneck().map(|task| {
            let percent = 100.0 * task.share(task.busy);
            format!("The bottleneck is {task} in worker {}, which is busy {percent:.0}% of the time", task.worker)
        });
        let skewed = skewed(&self.plan, &self.recent_tasks()).into_iter().map(|(task, share)| {
            format!(
                "The keys are skewed: {} gets {:.0}% of that bolt's tuples",
                self.plan.graph.describe(task),
                100.0 * share
            )
        });
        bottleneck.into_iter().chain(skewed).collect()
    }

    /// The tuples and bytes of each stream, apart for each combination of types.
    pub fn traffic(&self) -> Vec<Traffic> {
        self.totals.traffic()
    }

    /// The bytes that went over TCP, with frames, acks and heartbeats.
    pub fn bytes_between_workers(&self) -> u64 {
        self.totals.bytes_sent
    }

    /// How many values of each type were encoded by the serde fallback.
    pub fn fallback_uses(&self) -> &BTreeMap<String, u64> {
        &self.totals.fallback_uses
    }

    /// How often the tasks have dropped each field or variant, because another version has it and this build lacks it.
    pub fn dropped_fields(&self) -> &BTreeMap<String, u64> {
        &self.totals.dropped_fields
    }

    /// The time since the first workers were started.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// Whether a signal on any host, or [`Running::stop`](crate::Running::stop), stopped the spouts.
    /// They may then have had more to emit. It does not count that another host has left and come back.
    pub fn was_drained(&self) -> bool {
        self.totals.stop >= Some(Stop::Leave)
    }

    /// How often the workers were started again.
    pub fn restarts(&self) -> u32 {
        self.restarts
    }

    /// The epoch of the checkpoint that the workers last started from, if there was one.
    pub fn resumed_epoch(&self) -> Option<u64> {
        self.resumed_epoch
    }

    /// The epoch of the last checkpoint that the run has taken or resumed from.
    pub fn committed_epoch(&self) -> Option<u64> {
        self.committed_epoch
    }

    /// How long ago that checkpoint was committed.
    pub fn checkpoint_age(&self) -> Option<Duration> {
        self.checkpoint.map(|(time, _)| time.elapsed().unwrap_or_default())
    }

    /// The size of the files that a restore from that checkpoint reads.
    pub fn checkpoint_bytes(&self) -> Option<u64> {
        self.checkpoint.map(|(_, bytes)| bytes)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The name comes last, where neither its length nor its script can shift a column.
        let mut line = |cells: [&dyn fmt::Display; 9], name: &str| {
            for cell in cells.iter() {
                write!(f, "{cell:>9} ")?;
            }
            writeln!(f, " {name}")
        };
        line(
            [&"emitted", &"executed", &"acked", &"failed", &"timed out", &"waiting", &"latency", &"busy", &"blocked"],
            "component",
        )?;
        let loads = self.load();
        for component in self.plan.graph.declared() {
            let it = &self.components()[&component.name];
            let load = &loads[&component.name];
            let waiting = it.queued + it.pending;
            let latency = format!("{:.1?}", it.latency());
            let own_workers = self.plan.options().own_workers();
            let tasks =
                component.tasks.iter().filter(|&&task| own_workers.contains(&self.plan.worker_of(task))).count();
            let whole = (self.elapsed * tasks as u32).max(Duration::from_nanos(1));
            let [busy, blocked] =
                [load.busy, load.blocked].map(|time| format!("{:.0}%", 100.0 * time.div_duration_f64(whole)));
            line(
                [&it.emitted, &it.executed, &it.acked, &it.failed, &it.timed_out, &waiting, &latency, &busy, &blocked],
                &component.name,
            )?;
        }
        for finding in self.findings().iter() {
            writeln!(f, "{finding}")?;
        }
        if let Some(backlog) = self.totals.tasks.values().filter_map(|task| task.backlog).reduce(u64::saturating_add) {
            writeln!(f, "{backlog} records wait in the sources")?;
        }
        if let Some((age, bytes)) = self.checkpoint_age().zip(self.checkpoint_bytes()) {
            writeln!(f, "The last checkpoint is {age:.1?} old, and has {bytes} bytes")?;
        }
        self.fallback_uses()
            .iter()
            .try_for_each(|(name, uses)| writeln!(f, "{uses} uses of the serde fallback by `{name}`"))?;
        self.dropped_fields()
            .iter()
            .try_for_each(|(path, count)| writeln!(f, "{count} values of `{path}` were dropped"))?;
        write!(
            f,
            "{} bytes between workers, {} restarts, {:.2?}",
            self.bytes_between_workers(),
            self.restarts,
            self.elapsed
        )
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report").field("components", self.components()).finish_non_exhaustive()
    }
}
