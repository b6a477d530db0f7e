//! The spout that reads from Kafka.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tuplewire_topology::{BoxError, Error, Next, Replay, Result, Retries, Spout, SpoutCollector, Task, Values};

use super::assignment::Assignment;
use super::feed::Feed;
use super::ledger::Ticket;
use super::poller::Poller;
use super::times::Times;
use crate::client::Raw;
use crate::{Consumer, ConsumerRecord, ErrorKind, RecordMetadata};

const WARNING_INTERVAL: Duration = Duration::from_secs(60);

/// Records that wait for a replay are not pending tuples, so the runtime's cap does not bound them.
const MAX_OPEN: usize = 100_000;

/// What a [`KafkaSpout`] does with a record that cannot be decoded. For a schema store that is down, it always waits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Undecodable {
    /// Stops the topology, with the record's topic, partition and offset.
    #[default]
    Stop,
    /// Warns, and moves on.
    Skip,
    /// Emits it, tracked, on the stream of this name. Declare six fields there: the topic (`String`),
    /// partition (`u32`), offset (`i64`), key and value (`Option<Vec<u8>>`), and the error (`String`).
    DeadLetter(String),
}

/// Emits the record under this ID and time, and says whether it made a tuple.
type Translate<K, V> = Box<dyn FnMut(ConsumerRecord<K, V>, u64, Option<i64>, &mut SpoutCollector) -> Result<bool>>;

type TimeOf<K, V> = Box<dyn FnMut(&ConsumerRecord<K, V>) -> Option<i64>>;

/// Emits a tracked tuple for each record, replays those that fail, and commits each partition only
/// up to its first unacked record. The consumer group shares the partitions among the spout's tasks.
/// Each task has a thread that keeps it in the group while it is blocked or full, and measures its lag.
///
/// If the topology has checkpoints, the offsets are saved in those, and the tasks share the partitions by a fixed rule.
/// The group's offsets then only follow the checkpoints. Make the spout in the closure that opens its task.
///
/// ```
/// # use tuplewire_kafka::{BytesSerde, Consumer, KafkaSpout, Properties, StringSerde};
/// # let mut topology = tuplewire_topology::Topology::builder("greetings");
/// let properties = Properties::new().set("bootstrap.servers", "localhost:9092").set("group.id", "greeter");
/// topology
///     .spout("in", 2, move |_| {
///         let consumer = Consumer::new(&properties, BytesSerde, StringSerde::new())?;
///         consumer.subscribe(["greetings"])?;
///         Ok(KafkaSpout::new(consumer, |record| Ok(record.value.map(|text| (text,)))))
///     })
///     .emits(["text"]);
/// ```
pub struct KafkaSpout<K, V> {
    _poller: Option<Poller>,
    feed: Arc<Feed>,
    consumer: Consumer<K, V>,
    translate: Translate<K, V>,
    time_of: TimeOf<K, V>,
    /// If the topology has event time.
    times: Option<Times>,
    undecodable: Undecodable,
    open: Retries<(Ticket, Raw)>,
    /// The records that wait for their schemas. No more are read meanwhile.
    stuck: Vec<u64>,
    warned: Option<Instant>,
    /// With checkpoints.
    assignment: Option<Assignment>,
    /// Why there is no assignment or no poller, for the first call of `next` to return.
    failure: Option<BoxError>,
}

impl<K, V> KafkaSpout<K, V> {
    /// A spout that emits what `translate` makes of each record of a consumer that has subscribed.
    ///
    /// For `None` nothing is emitted, and the offset advances. A replay calls `translate` again.
    pub fn new<T: Values>(
        mut consumer: Consumer<K, V>,
        mut translate: impl FnMut(ConsumerRecord<K, V>) -> Result<Option<T>> + 'static,
    ) -> Self {
        let translate: Translate<K, V> = Box::new(move |record, id, time, out| {
            let Some(values) = translate(record)? else { return Ok(false) };
            let emit = out.tracked(id);
            Ok(if let Some(time) = time { emit.at(time) } else { emit }.emit(values).map(|_| true)?)
        });
        let mut failure = None;
        let mut assignment = None;
        if let Some(task) = Task::opening().filter(Task::has_checkpoints) {
            match Assignment::open(task, &mut consumer) {
                Ok(opened) => assignment = Some(opened),
                Err(why) => failure = Some(why),
            }
        }
        let feed = Arc::new(Feed::new(consumer.member.clone(), assignment.is_none()));
        let mut poller = None;
        if failure.is_none() {
            match Poller::start(feed.clone(), Task::opening()) {
                Ok(started) => poller = Some(started),
                Err(why) => failure = Some(why.into()),
            }
        }
        Self {
            assignment,
            failure,
            _poller: poller,
            feed,
            consumer,
            translate,
            time_of: Box::new(|record| record.metadata.timestamp),
            times: None,
            undecodable: Undecodable::Stop,
            open: Retries::new(Replay::default()),
            stuck: Vec::new(),
            warned: None,
        }
    }

    /// Sets the event time of each record's tuple, in milliseconds since 1970. Default: the record's timestamp.
    ///
    /// It counts only in a topology with event time. Each partition then has a watermark of its own, which follows its
    /// latest record by the spout's `watermark_lag`.
    #[must_use]
    pub fn event_time(mut self, mut time_of: impl FnMut(&ConsumerRecord<K, V>) -> i64 + 'static) -> Self {
        self.time_of = Box::new(move |record| Some(time_of(record)));
        self
    }

    /// Sets the policy for records that cannot be decoded.
    #[must_use]
    pub fn on_undecodable(mut self, policy: Undecodable) -> Self {
        self.undecodable = policy;
        self
    }

    /// Sets how records whose tuples fail are replayed. Default: for ever, after a wait that doubles.
    ///
    /// A record that is given up goes to the dead-letter stream with the six fields of [`Undecodable::DeadLetter`], and
    /// the last cause as its error. Its offset is committed once that tuple is acked.
    #[must_use]
    pub fn replay(mut self, replay: Replay) -> Self {
        self.open = Retries::new(replay);
        self
    }

    fn read(&mut self) -> Result<Option<u64>> {
        while self.open.kept() < MAX_OPEN
            && let Some((ticket, raw)) = self.unless_unavailable(self.feed.read())?.flatten()
        {
            if self.assignment.as_mut().is_none_or(|assignment| assignment.admit(&ticket.partition, ticket.offset)) {
                return Ok(Some(self.open.keep((ticket, raw))));
            }
            self.feed.ack(&ticket);
        }
        Ok(None)
    }

    /// It is false if the record must be tried again.
    fn emit(&mut self, id: u64, now: Instant, out: &mut SpoutCollector) -> Result<bool> {
        let Some((_, raw)) = self.open.get(id).filter(|(ticket, _)| self.feed.is_open(ticket)) else {
            // A rebalance has taken its partition away, and the next owner reads it again.
            self.open.remove(id);
            return Ok(true);
        };
        let RecordMetadata { topic, partition, offset, .. } = &raw.metadata;
        if let Some(letter) = self.open.dead_letter(id) {
            out.emit_dead_letter(id, &letter, (topic, partition, offset, &raw.key, &raw.value, &letter.cause))?;
            return Ok(true);
        }
        let is_emitted = match (self.consumer.decode(raw), &self.undecodable) {
            (Ok(record), _) => {
                let time = self.times.as_ref().and_then(|_| (self.time_of)(&record));
                if let Some(times) = &mut self.times {
                    times.note((topic.clone(), *partition), time, now);
                }
                let translated = (self.translate)(record, id, time, out);
                translated.map_err(|why| crate::Error::custom(why).at(topic, *partition, *offset))?
            }
            (Err(error), _) if error.kind() == ErrorKind::Unavailable => {
                self.warn_of_wait(&error);
                return Ok(false);
            }
            (Err(error), Undecodable::Stop) => return Err(error.into()),
            (Err(error), Undecodable::Skip) => {
                tuplewire_core::warn(format_args!("skipping a record: {error}"));
                false
            }
            (Err(error), Undecodable::DeadLetter(stream)) => out
                .tracked(id)
                .on(stream)
                .emit((topic, partition, offset, &raw.key, &raw.value, error.to_string()))
                .map(|_| true)?,
        };
        if !is_emitted {
            self.settle(id);
        }
        Ok(true)
    }

    /// Records that have been read and not emitted would look caught up with, so it waits for those. So would the records
    /// of a broker that does not answer.
    fn advance_time(&mut self, now: Instant, out: &mut SpoutCollector) -> Result<()> {
        if self.times.is_none()
            && let Some(timing) = out.timing()
        {
            self.times = Some(Times::new(timing, now));
            self.feed.watch_leaders();
            // Until its first watermark, the runtime would follow the tuples of whichever partition comes first.
            out.advance_watermark(i64::MIN)?;
        }
        let Some(times) = self.times.as_mut().filter(|times| times.is_due(now)) else { return Ok(()) };
        let knows_partitions = self.assignment.as_ref().map_or(self.feed.member.has_joined(), |it| it.has_discovered);
        if !self.stuck.is_empty() || !knows_partitions || self.feed.is_leader_away() {
            times.keep_all_active(now);
            out.stay_active();
            return Ok(());
        }
        let end_of = |partition: &_| self.feed.member.fetched_ends(partition).map(|(_, end)| end);
        let (watermark, is_active) = times.look(self.feed.member.assigned()?, now, end_of, |partition| {
            let start = self.assignment.as_ref().and_then(|assignment| assignment.resumes_at(partition));
            self.feed.member.is_caught_up(partition, start).unwrap_or(false) && !self.feed.is_held_up()
        });
        if is_active {
            out.stay_active();
        }
        Ok(out.advance_watermark(watermark)?)
    }

    fn settle(&mut self, id: u64) {
        let Some((ticket, _)) = self.open.remove(id) else { return };
        self.feed.ack(&ticket);
        if let Some(assignment) = &mut self.assignment {
            assignment.ack(&ticket.partition, ticket.offset);
        }
    }

    fn discover(&mut self, now: Instant) -> Result<()> {
        let Some(assignment) = &mut self.assignment else { return Ok(()) };
        let discovered = assignment.discover(&self.feed.member, now);
        if self.unless_unavailable(discovered)? == Some(true) {
            // With `auto.offset.reset=latest`, a crash before the first checkpoint would otherwise pass records by.
            self.inform_group();
        }
        Ok(())
    }

    /// The checkpoints have the offsets that count, so a group that refuses them stops nothing.
    fn inform_group(&mut self) {
        if let Err(error) = self.feed.member.commit_stored(false) {
            self.warn_of_wait(&error);
        }
    }

    /// Brokers that are away are waited for. A commit that is lost only means a replay.
    fn unless_unavailable<T>(&mut self, outcome: crate::Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if error.kind() == ErrorKind::Unavailable => {
                self.warn_of_wait(&error);
                Ok(None)
            }
            outcome => Ok(Some(outcome?)),
        }
    }

    fn warn_of_wait(&mut self, error: &crate::Error) {
        if self.warned.is_none_or(|warned| warned.elapsed() > WARNING_INTERVAL) {
            self.warned = Some(Instant::now());
            tuplewire_core::warn(format_args!("waiting for Kafka: {error}"));
        }
    }
}

impl<K, V> Spout for KafkaSpout<K, V> {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        let now = Instant::now();
        self.discover(now)?;
        self.advance_time(now, out)?;
        let due = self.open.next_due(now).or_else(|| self.stuck.pop());
        let Some(id) = due.map_or_else(|| self.read(), |id| Ok(Some(id)))? else { return Ok(Next::Idle) };
        if !self.emit(id, now, out)? {
            self.stuck.push(id);
            return Ok(Next::Idle);
        }
        Ok(Next::More)
    }

    fn ack(&mut self, id: u64) -> Result<()> {
        self.settle(id);
        Ok(())
    }

    fn fail(&mut self, id: u64) -> Result<()> {
        self.open.fail(id, None, Instant::now());
        Ok(())
    }

    fn fail_because(&mut self, id: u64, cause: &Error) -> Result<()> {
        self.open.fail(id, Some(cause), Instant::now());
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.unless_unavailable(self.feed.commit(true)).map(drop)
    }

    fn epoch_ended(&mut self, _: u64) -> Result<()> {
        if let Some(assignment) = &mut self.assignment {
            assignment.end_epoch(&self.feed.member);
        }
        Ok(())
    }

    fn epoch_committed(&mut self, _: u64) -> Result<()> {
        self.feed.member.store(self.assignment.iter().flat_map(Assignment::ended_at));
        self.inform_group();
        Ok(())
    }
}

impl<K, V> fmt::Debug for KafkaSpout<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KafkaSpout").field("open", &self.open.kept()).finish_non_exhaustive()
    }
}
