//! A spout task's open tuples: their sums, their timeouts and their places in the window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::acks::{HELD, RELEASED, count_of, root_number};
use super::sequence_map::SequenceMap;
use super::window::Ticket;
use super::{Children, Content, Packet, Window};
use crate::TaskId;
use crate::data::pairs_of;
use crate::graph::Graph;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Acked {
        latency: Duration,
    },
    Failed {
        task: TaskId,
        cause: Arc<str>,
    },
    /// With a task that held it, if nothing of it was moving.
    TimedOut {
        holder: Option<TaskId>,
    },
}

struct Open {
    id: u64,
    moving: u64,
    held: u64,
    /// For warnings: the task that most likely holds a part of it, and the one before that.
    holder: TaskId,
    earlier_holder: TaskId,
    /// On the clock of its `Roots`.
    since: Duration,
    ticket: Option<Ticket>,
}

impl Open {
    /// Whether bolts hold all that is left of it.
    #[inline]
    fn is_held(&self) -> bool {
        self.moving == 0 && self.held != 0
    }

    fn note_holder(&mut self, task: TaskId, is_hold: bool, nobody: TaskId) {
        if is_hold && task != self.holder {
            self.earlier_holder = std::mem::replace(&mut self.holder, task);
        } else if !is_hold && task == self.holder && self.earlier_holder != nobody {
            std::mem::swap(&mut self.holder, &mut self.earlier_holder);
        }
    }
}

pub(crate) struct Roots {
    task: TaskId,
    open: SequenceMap<Open>,
    /// How many of them are held, and the task that last said that it holds one.
    held: usize,
    last_holder: TaskId,
    timeout: Option<Duration>,
    window: Option<Window>,
    next_sweep: Option<Instant>,
    /// Times are kept as the time since this one, which is much quicker to subtract.
    epoch: Option<Instant>,
    /// The count of the first root that has no time yet.
    unstamped: u64,
    /// The user's IDs whose outcome the spout has not been told.
    pub settled: Vec<(u64, Outcome)>,
}

impl Roots {
    pub fn new(task: TaskId, timeout: Option<Duration>, window: Option<Window>) -> Self {
        Self {
            task,
            open: SequenceMap::new(),
            held: 0,
            last_holder: task,
            timeout,
            window,
            next_sweep: None,
            epoch: None,
            unstamped: 0,
            settled: Vec::new(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.open.len() + self.settled.len()
    }

    /// Whether the window allows another root.
    #[inline]
    pub fn has_room(&self) -> bool {
        self.window.as_ref().is_none_or(Window::has_room)
    }

    /// A task that holds open roots, if every open root is held.
    pub fn holder_of_all(&self) -> Option<TaskId> {
        (self.held > 0 && self.held == self.open.len()).then_some(self.last_holder)
    }

    /// The number of the root that is opened next.
    #[inline]
    pub fn next_root(&self) -> u64 {
        root_number(self.task, self.open.next_key())
    }

    /// Starts to track a tuple that has been sent. One that nobody subscribes to is done at once.
    #[inline]
    pub fn open(&mut self, id: u64, copies: Children) {
        if copies.emitted == 0 {
            return self.settled.push((id, Outcome::Acked { latency: Duration::ZERO }));
        }
        let ticket = self.window.as_mut().map(Window::enter);
        self.open.push(Open {
            id,
            moving: copies.moving_sum(),
            held: 0,
            holder: self.task,
            earlier_holder: self.task,
            since: Duration::ZERO,
            ticket,
        });
    }

    /// How many roots wait for [`stamp`](Self::stamp).
    #[inline]
    pub fn unstamped(&self) -> u64 {
        self.open.next_key() - self.unstamped
    }

    /// Starts the time of the roots that were opened since the last call, so that quick emits can share one look at
    /// the clock. Returns the time since the epoch.
    pub fn stamp(&mut self, now: Instant) -> Duration {
        let time = now - *self.epoch.get_or_insert(now);
        if self.unstamped() > 0 && self.next_sweep.is_none() {
            self.next_sweep = self.timeout.map(|timeout| now + timeout);
        }
        for count in std::mem::replace(&mut self.unstamped, self.open.next_key())..self.unstamped {
            if let Some(open) = self.open.get_mut(count) {
                open.since = time;
            }
        }
        time
    }

    /// Takes in acks or a failure. Those for a root that is settled already are ignored.
    pub fn receive(&mut self, packet: Packet, now: Instant) {
        if let Some(window) = &mut self.window {
            window.note_report(now);
        }
        let now = self.stamp(now);
        match packet.content {
            Content::Acks(acks) => {
                for (root, amount) in pairs_of(&acks) {
                    self.add(root, amount, packet.from, now);
                }
            }
            Content::Failure { roots, cause } => {
                let cause = Arc::<str>::from(cause);
                for root in roots {
                    if let Some(open) = self.open.remove(count_of(root, self.open.next_key())) {
                        self.held -= usize::from(open.is_held());
                        self.leave_window(open.ticket, now - open.since);
                        self.settled.push((open.id, Outcome::Failed { task: packet.from, cause: cause.clone() }));
                    }
                }
            }
            Content::Tuples { .. } | Content::Credit { .. } | Content::Expired { .. } => {}
        }
    }

    #[inline]
    fn add(&mut self, root: u64, amount: u64, from: TaskId, now: Duration) {
        let count = count_of(root, self.open.next_key());
        let Some(open) = self.open.get_mut(count) else { return };
        self.held -= usize::from(open.is_held());
        if root & (HELD | RELEASED) == 0 {
            open.moving = open.moving.wrapping_add(amount);
        } else {
            open.held = open.held.wrapping_add(amount);
            open.note_holder(from, root & HELD != 0, self.task);
        }
        if open.is_held() {
            self.held += 1;
            self.last_holder = open.holder;
            if let Some(window) = self.window.as_mut().filter(|window| !window.counts_held())
                && let Some(ticket) = open.ticket.take()
            {
                window.leave(ticket, now - open.since);
            }
        } else if open.moving == 0 {
            // Moving the whole entry out would stall on the sum that was just stored.
            let id = open.id;
            let ticket = open.ticket;
            let latency = now - open.since;
            self.open.remove(count);
            if let Some(window) = &mut self.window {
                window.note_ack(latency);
            }
            self.leave_window(ticket, latency);
            self.settled.push((id, Outcome::Acked { latency }));
        }
    }

    #[inline]
    fn leave_window(&mut self, ticket: Option<Ticket>, latency: Duration) {
        if let (Some(window), Some(ticket)) = (&mut self.window, ticket) {
            window.leave(ticket, latency);
        }
    }

    /// When [`advance`](Self::advance) next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        self.next_sweep.into_iter().chain(self.window.as_ref().and_then(Window::deadline)).min()
    }

    /// Times out what is overdue, at most an eighth of the timeout late, and tells the bolts.
    pub fn advance(&mut self, now: Instant, graph: &Graph, mut send: impl FnMut(Packet)) {
        if let Some(window) = &mut self.window
            && window.stop_counting_held(now)
        {
            for ticket in self.open.values_mut().filter(|open| open.is_held()).filter_map(|open| open.ticket.take()) {
                window.remove(ticket);
            }
        }
        let Some(root) = self.sweep(now) else { return };
        for bolt in graph.bolts_after(graph.component_of(self.task)) {
            for &to in &bolt.tasks {
                send(Packet { from: self.task, to, content: Content::Expired { root } });
            }
        }
    }

    /// Returns the last root that has timed out.
    fn sweep(&mut self, now: Instant) -> Option<u64> {
        let time = self.stamp(now);
        let timeout = self.timeout.filter(|_| self.next_sweep.is_some_and(|due| due <= now))?;
        let mut last = None;
        while let Some((count, _)) = self.open.oldest().filter(|(_, open)| open.since + timeout <= time) {
            let open = self.open.remove(count)?;
            self.held -= usize::from(open.is_held());
            if let Some(window) = &mut self.window {
                window.time_out(open.ticket, now);
            }
            self.settled.push((open.id, Outcome::TimedOut { holder: open.is_held().then_some(open.holder) }));
            last = Some(root_number(self.task, count));
        }
        self.next_sweep = self.open.oldest().map(|(_, open)| now + (open.since + timeout - time).max(timeout / 8));
        last
    }
}

#[cfg(test)]
mod tests {
    use super::super::acks::{acks_of_held, acks_of_run};
    use super::*;
    use crate::data::Anchor;

    const SECOND: Duration = Duration::from_secs(1);
    const BOLT: TaskId = TaskId(9);

    fn children(edge: u64, emitted: u64, held: u64) -> Children {
        Children { edge, emitted, held }
    }

    #[test]
    fn a_root_is_acked_by_the_last_report_of_its_tree_in_every_order() {
        let now = Instant::now();
        let random = &mut fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [first, second, third] = [(); 3].map(|()| super::super::new_edge(random));
            let mut roots = Roots::new(TaskId(7), None, None);
            let root = roots.next_root();
            roots.open(42, children(first, 2, 0));
            roots.stamp(now);
            let anchor = |edge| Anchor { edges: vec![(root, edge)] };
            let mut reports = vec![Vec::new(); 5];
            let mut report = |index: usize, root, amount| reports[index].push((root, amount));
            acks_of_run(&anchor(first), 1, children(0, 0, 0), |root, amount| report(0, root, amount));
            acks_of_run(&anchor(first), 1, children(second, 3, 1), |root, amount| report(1, root, amount));
            acks_of_run(&anchor(second), 3, children(0, 0, 0), |root, amount| report(2, root, amount));
            acks_of_held(&anchor(second), children(third, 1, 0), |root, amount| report(3, root, amount));
            acks_of_run(&anchor(third), 1, children(0, 0, 0), |root, amount| report(4, root, amount));
            random.shuffle(&mut reports);
            for (root, amount) in reports.concat() {
                assert_eq!(roots.settled, []);
                roots.add(root, amount, BOLT, SECOND);
            }
            assert_eq!((roots.held, &roots.settled[..]), (0, &[(42, Outcome::Acked { latency: SECOND })][..]));
        }
    }

    #[test]
    fn the_holder_is_the_bolt_that_has_not_released() {
        for (first, second) in [(1, 2), (2, 1)] {
            let mut roots = Roots::new(TaskId(0), None, None);
            let root = roots.next_root();
            roots.open(0, children(1, 2, 0));
            let anchor = |edge| Anchor { edges: vec![(root, edge)] };
            for bolt in [first, second] {
                let hold = children(2 * u64::from(bolt) + 1, 0, 1);
                acks_of_run(&anchor(1), 1, hold, |root, amount| roots.add(root, amount, TaskId(bolt), SECOND));
            }
            acks_of_held(&anchor(5), Children::default(), |root, amount| roots.add(root, amount, TaskId(2), SECOND));
            assert_eq!(roots.holder_of_all(), Some(TaskId(1)));
        }
    }

    #[test]
    fn each_root_has_one_outcome_whatever_comes_after() {
        let mut roots = Roots::new(TaskId(0), Some(8 * SECOND), None);
        let start = Instant::now();
        let [failed, late, young] = [0, 1, 5].map(|id| {
            let root = roots.next_root();
            roots.open(id, children(1, 1, 0));
            roots.stamp(start + SECOND * id as u32);
            root
        });
        let failure = |root| Packet {
            from: BOLT,
            to: TaskId(0),
            content: Content::Failure { roots: vec![root], cause: "no".to_owned() },
        };
        roots.receive(failure(failed), start + 5 * SECOND);
        assert_eq!([8, 9].map(|seconds| roots.sweep(start + seconds * SECOND)), [None, Some(late)]);
        for root in [failed, late] {
            roots.add(root, u64::MAX, BOLT, 9 * SECOND);
            roots.receive(failure(root), start + 9 * SECOND);
        }
        let outcomes =
            [(0, Outcome::Failed { task: BOLT, cause: "no".into() }), (1, Outcome::TimedOut { holder: None })];
        assert_eq!(roots.settled, outcomes);
        assert_eq!((roots.open.get_mut(young).is_some(), roots.deadline()), (true, Some(start + 13 * SECOND)));
    }
}
