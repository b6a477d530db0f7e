//! A spout's consumer, as its task and its poller share it.
//!
//! A member that does not poll holds up its group's rebalances, and then loses its partitions. A task that is blocked
//! or full cannot poll, so the poller does, and the records that it gets wait here. When those are many, it pauses the
//! partitions. It does not do so at once, since a pause throws away all that librdkafka has fetched ahead.
//!
//! Whoever polls holds `intake`, and enters the record in the ledger before letting go. So the ledger has every record
//! before the consumer's position, and none of a partition that has been taken away. Nobody polls while holding `ledger`.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::ledger::{Ledger, Ticket};
use crate::client::{Member, Partition, Raw};
use crate::{Error, ErrorKind, Result};

const MAX_WAITING: usize = 32;

/// The poller's poll lasts this long, to get past lines of the log and other events.
const BACKGROUND_POLL: Duration = Duration::from_millis(2);

/// Librdkafka takes up to a second to fetch again after a pause.
const RESUMPTION: Duration = Duration::from_secs(2);

pub(super) struct Feed {
    pub member: Arc<Member>,
    /// It is false with checkpoints, which then have the offsets.
    is_in_group: bool,
    intake: Mutex<Intake>,
    ledger: Arc<Mutex<Ledger>>,
    /// With event time, the poller asks whether the partitions' leaders answer.
    watches_leaders: AtomicBool,
    is_leader_away: AtomicBool,
}

#[derive(Default)]
struct Intake {
    waiting: VecDeque<(Ticket, Raw)>,
    /// Whether the task has polled since the poller last looked.
    is_polled: bool,
    paused: BTreeSet<Partition>,
    resumed: Option<Instant>,
    /// What the poller has met with, for the task to return.
    failure: Option<Error>,
}

impl Feed {
    pub fn new(member: Arc<Member>, is_in_group: bool) -> Self {
        let ledger = Arc::<Mutex<Ledger>>::default();
        let shared = ledger.clone();
        member.on_revoke(move |partition| shared.lock().revoke(partition));
        Self {
            member,
            is_in_group,
            intake: Mutex::default(),
            ledger,
            watches_leaders: false.into(),
            is_leader_away: false.into(),
        }
    }

    /// The next record, if one is at hand. It is open until it is acked or its partition is taken away.
    pub fn read(&self) -> Result<Option<(Ticket, Raw)>> {
        let mut intake = self.intake.lock();
        if let Some(failure) = intake.failure.take() {
            return Err(failure);
        }
        if intake.waiting.is_empty() {
            if !intake.paused.is_empty() {
                self.member.set_paused(&intake.paused, false)?;
                (intake.paused, intake.resumed) = (BTreeSet::new(), Some(Instant::now()));
            }
            intake.is_polled = true;
            self.poll(&mut intake, Duration::ZERO)?;
        }
        Ok(intake.waiting.pop_front())
    }

    pub fn is_open(&self, ticket: &Ticket) -> bool {
        self.ledger.lock().is_open(ticket)
    }

    pub fn ack(&self, ticket: &Ticket) {
        self.ledger.lock().ack(ticket);
    }

    /// How many records have been polled and not read.
    pub fn waiting(&self) -> usize {
        self.intake.lock().waiting.len()
    }

    /// Whether the consumer's position and its last fetch may hide records that have yet to be read.
    pub fn is_held_up(&self) -> bool {
        let intake = self.intake.lock();
        let is_resuming = intake.resumed.is_some_and(|time| time.elapsed() < RESUMPTION);
        !intake.waiting.is_empty() || !intake.paused.is_empty() || is_resuming
    }

    pub fn watch_leaders(&self) {
        self.watches_leaders.store(true, Ordering::Relaxed);
    }

    /// Whether the leader of some partition has not answered the last question, so that it may have unknown records.
    pub fn is_leader_away(&self) -> bool {
        self.is_leader_away.load(Ordering::Relaxed)
    }

    /// The poller's part of that. It waits for the answer.
    pub fn ask_leaders(&self) {
        if self.watches_leaders.load(Ordering::Relaxed) {
            let assigned = self.member.assigned().unwrap_or_default();
            let is_away = !assigned.is_empty() && self.member.ask_ends(&assigned).is_err();
            self.is_leader_away.store(is_away, Ordering::Relaxed);
        }
    }

    /// Commits each partition up to its first open record.
    pub fn commit(&self, wait: bool) -> Result<()> {
        if !self.is_in_group {
            return Ok(());
        }
        let _no_polls = self.intake.lock();
        for (partition, end) in self.member.reached() {
            self.ledger.lock().reach(partition, end);
        }
        self.commit_ledger(wait)
    }

    /// The poller's part. It polls if the task has not since the last call, and commits if that is due.
    pub fn poll_and_commit(&self, is_commit_due: bool) {
        let polled = self.poll_for_task();
        let committed = if is_commit_due { self.commit(false) } else { Ok(()) };
        if let Err(error) = polled.and(committed) {
            let failure = &mut self.intake.lock().failure;
            // An earlier error stays, unless it is one that may pass.
            if failure.as_ref().is_none_or(|earlier| earlier.kind() == ErrorKind::Unavailable) {
                *failure = Some(error);
            }
        }
    }

    fn poll_for_task(&self) -> Result<()> {
        let mut intake = self.intake.lock();
        if !self.is_in_group || std::mem::take(&mut intake.is_polled) {
            return Ok(());
        }
        let has_come = self.poll(&mut intake, BACKGROUND_POLL);
        intake.waiting.retain(|(ticket, _)| self.is_open(ticket));
        if has_come? && intake.waiting.len() >= MAX_WAITING {
            intake.paused.extend(self.member.assigned()?);
            self.member.set_paused(&intake.paused, true)?;
        }
        Ok(())
    }

    /// It is true if a record has come.
    fn poll(&self, intake: &mut Intake, timeout: Duration) -> Result<bool> {
        let Some((raw, mark)) = self.member.poll(timeout)? else { return Ok(false) };
        let partition = (raw.metadata.topic.clone(), raw.metadata.partition);
        let mut ledger = self.ledger.lock();
        let is_first = !ledger.knows(&partition);
        intake.waiting.push_back((ledger.open(partition, mark), raw));
        drop(ledger);
        // With `auto.offset.reset=latest`, a group without an offset would pass this record by after a crash.
        if is_first && self.is_in_group {
            self.commit_ledger(true)?;
        }
        Ok(true)
    }

    fn commit_ledger(&self, wait: bool) -> Result<()> {
        self.member.store(self.ledger.lock().marks());
        self.member.commit_stored(wait)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::{Consumer, MockCluster, Producer, ProducerRecord, VoidSerde};

    pub fn fill(cluster: &MockCluster, partition: u32, records: usize) {
        let producer = Producer::new(&cluster.properties(), VoidSerde, VoidSerde).unwrap();
        for _ in 0..records {
            producer.send(&ProducerRecord::to("in").partition(partition)).unwrap();
        }
        producer.flush().unwrap();
    }

    pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
        let start = Instant::now();
        while !holds() {
            assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// It has two partitions with 100 records each, and has been left to its poller until that paused them.
    pub fn paused_feed() -> (MockCluster, Feed) {
        let cluster = MockCluster::new().unwrap();
        cluster.create_topic("in", 2).unwrap();
        for partition in 0..2 {
            fill(&cluster, partition, 100);
        }
        let consumer = Consumer::new(&cluster.properties().set("group.id", "group"), VoidSerde, VoidSerde).unwrap();
        consumer.subscribe(["in"]).unwrap();
        let feed = Feed::new(consumer.member.clone(), true);
        eventually("a pause", || {
            feed.poll_and_commit(false);
            !feed.intake.lock().paused.is_empty()
        });
        (cluster, feed)
    }

    #[test]
    fn the_poller_gathers_only_a_few_records_and_none_is_lost_or_doubled_by_its_pause() {
        let (_cluster, feed) = paused_feed();
        for _ in 0..50 {
            feed.poll_and_commit(true);
        }
        assert_eq!((feed.waiting(), feed.is_held_up()), (MAX_WAITING, true));
        let mut offsets = [Vec::new(), Vec::new()];
        eventually("all records", || {
            if let Some((ticket, _)) = feed.read().unwrap() {
                offsets[ticket.partition.1 as usize].push(ticket.offset);
            }
            offsets.iter().all(|offsets| offsets.last() == Some(&99))
        });
        assert_eq!(offsets, [Vec::from_iter(0..100), Vec::from_iter(0..100)]);
    }
}
