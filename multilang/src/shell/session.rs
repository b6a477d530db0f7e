//! What a bolt's child has been sent, and what it has yet to answer.
//!
//! Every input is held until the child acks or fails it. A child may keep inputs for long, as for a batch, so the number
//! of those says nothing of whether it keeps up. But it answers a heartbeat only when it has taken all that came before.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use tuplewire_json::internal::{excerpt, print_string};
use tuplewire_topology::{Collector, Held, Result, Task, Tuple, internal};

use super::child::{Child, Fault};
use super::process::Program;
use crate::protocol::{END, HEARTBEAT_STREAM, TICK_STREAM, number_of, print_values};

/// A child is sent at most so many inputs that it has not got to, as by Storm's default.
const MAX_UNTAKEN: u64 = 100;

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);

/// The ID of ticks and heartbeats. A child may ack those and anchor to them, which means nothing.
const SYSTEM_ID: u64 = 0;

pub(super) struct Session {
    pub child: Child,
    pub watcher: SyncSender<()>,
    /// When each input was sent. It has no `Held` if it has failed here, and the child does not know.
    open: BTreeMap<u64, (Instant, Option<Held>)>,
    /// The numbers of inputs that it has been sent, that it has acked or failed, and that came before its last `sync`.
    sent: u64,
    pub settled: u64,
    synced: u64,
    /// The inputs up to this one were given up, if they were still open.
    given_up: u64,
    has_given_up_untracked: bool,
    /// How long it may keep an input.
    patience: Duration,
    /// The number of inputs before the heartbeat that it has yet to answer.
    asked: Option<u64>,
    last_asked: Instant,
    tick: Option<Duration>,
    has_untaken_tick: bool,
    pub last_error: Option<String>,
}

impl Session {
    pub fn start(task: &Task, program: &mut Program) -> Result<Self> {
        let child = Child::start(task, program)?;
        let options = internal::options(task);
        let timeout = child.bounds.timeout.max(options.message_timeout.unwrap_or_default());
        Ok(Self {
            watcher: child.watch()?,
            child,
            open: BTreeMap::new(),
            sent: 0,
            settled: 0,
            synced: 0,
            given_up: SYSTEM_ID,
            has_given_up_untracked: false,
            // pystorm's batches take two ticks.
            patience: timeout.saturating_add(3 * options.tick.unwrap_or_default()),
            asked: None,
            last_asked: Instant::now(),
            tick: options.tick,
            has_untaken_tick: false,
            last_error: None,
        })
    }

    /// Returns whether the input is tracked.
    pub fn send_input(&mut self, input: &Tuple<'_>, out: &mut Collector) -> Result<bool> {
        let (id, json) = (self.sent + 1, &mut self.child.unsent);
        let start = json.len();
        write!(json, r#"{{"id":"{id}","task":{},"comp":"#, number_of(input.source_task()))?;
        print_string(input.source_component(), json);
        json.push_str(r#","stream":"#);
        print_string(input.source_stream(), json);
        json.push_str(r#","tuple":"#);
        print_values(input, json).inspect_err(|_| json.truncate(start))?;
        json.extend(["}", END]);
        let held = out.hold();
        let is_tracked = internal::is_tracked(&held);
        self.open.insert(id, (Instant::now(), Some(held)));
        self.sent = id;
        Ok(is_tracked)
    }

    pub fn has_room(&self) -> bool {
        self.sent - self.settled.max(self.synced) < MAX_UNTAKEN
    }

    fn send_system_tuple(&mut self, stream: &str, values: &str) {
        let message =
            format!(r#"{{"id":"{SYSTEM_ID}","task":-1,"comp":"__system","stream":"{stream}","tuple":[{values}]}}"#);
        self.child.unsent.extend([&message, END]);
    }

    /// Ticks that a slow child would only find piled up are dropped.
    pub fn send_tick(&mut self) {
        if let Some(interval) = self.tick.filter(|_| !self.has_untaken_tick) {
            self.has_untaken_tick = true;
            self.send_system_tuple(TICK_STREAM, &interval.as_secs_f64().to_string());
            self.ask_for_sync();
        }
    }

    pub fn ask_for_sync(&mut self) {
        if self.asked.is_none() {
            self.asked = Some(self.sent);
            self.last_asked = Instant::now();
            self.child.reset_silence();
            self.send_system_tuple(HEARTBEAT_STREAM, "");
        }
    }

    pub fn note_sync(&mut self) {
        if let Some(asked) = self.asked.take() {
            self.synced = asked;
            self.has_untaken_tick = false;
            self.child.note_progress();
        }
    }

    pub fn is_synced(&self) -> bool {
        self.asked.is_none()
    }

    /// Call it when all that the child has written is read.
    pub fn check_life(&mut self) -> Result<(), Fault> {
        if !self.is_synced() && self.child.silence() > self.child.bounds.timeout {
            return Err(Fault::Silent);
        }
        if self.last_asked.elapsed() > HEARTBEAT_INTERVAL {
            self.ask_for_sync();
        }
        Ok(())
    }

    /// Lets go of what the child has taken and never settles, so that no checkpoint waits for that. Each is warned of.
    pub fn give_up_overdue(&mut self, now: Instant) {
        while let Some(oldest) = self.open.first_entry()
            && *oldest.key() <= self.synced
            && now.saturating_duration_since(oldest.get().0) > self.patience
        {
            let (number, (_, held)) = oldest.remove_entry();
            self.given_up = number;
            self.has_given_up_untracked |= held.is_some_and(|held| !internal::is_tracked(&held));
        }
    }

    /// Whether this is the ID of an input that has been given up, and is sure to be replayed.
    pub fn is_left_to_replay(&self, id: &str) -> bool {
        !self.has_given_up_untracked && id.parse().is_ok_and(|number| (SYSTEM_ID + 1..=self.given_up).contains(&number))
    }

    /// `None` for a tick, a heartbeat, or an input that has been given up.
    pub fn number_of(&self, id: &str, action: &str) -> Result<Option<u64>, Fault> {
        match id.parse() {
            Ok(number) if number <= self.given_up => Ok(None),
            Ok(number) if self.open.contains_key(&number) => Ok(Some(number)),
            _ => Err(format!("{action} the ID {}, which is unknown, or acked or failed already", excerpt(id)).into()),
        }
    }

    pub fn held(&self, number: u64) -> Option<&Held> {
        self.open.get(&number)?.1.as_ref()
    }

    /// The child has acked or failed this ID.
    pub fn settle(&mut self, id: &str, action: &str) -> Result<Option<Held>, Fault> {
        let Some(number) = self.number_of(id, action)? else { return Ok(None) };
        self.settled += 1;
        self.child.note_progress();
        Ok(self.open.remove(&number).and_then(|(_, held)| held))
    }

    /// Fails an input whose ID the child may go on using.
    pub fn fail(&mut self, number: u64, cause: &str) {
        if let Some(held) = self.open.get_mut(&number).and_then(|(_, held)| held.take()) {
            held.fail(cause);
        }
    }

    pub fn take_open(&mut self) -> impl Iterator<Item = Held> + use<> {
        std::mem::take(&mut self.open).into_values().filter_map(|(_, held)| held)
    }

    pub fn has_open(&self) -> bool {
        !self.open.is_empty()
    }
}
