//! The child's life: the set-up, what comes from Storm, and the end.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, SyncSender, TryRecvError, TrySendError, channel, sync_channel};
use std::time::Duration;

use serde_json::json;
use signal_hook::consts::SIGTERM;
use tuplewire_core::Limits;
use tuplewire_topology::internal::{Guest, position_of, settings_of};
use tuplewire_topology::{Config, Result, TaskId};

use super::stdio::take_over;
use super::storm::{Role, Storm};
use crate::protocol::{Frames, Setup, task_numbered};

/// So many of Storm's messages wait here, and the rest in Storm. If task IDs are asked for, those come behind all others.
const MAX_WAITING: usize = 100;
const MAX_WAITING_WITH_TASK_IDS: usize = 100_000;

/// How soon SIGTERM is seen.
const POLL: Duration = Duration::from_millis(100);

pub(super) struct Connection {
    pub guest: Guest,
    pub storm: Arc<Storm>,
    tasks: usize,
    messages: Receiver<Result<String>>,
    is_terminated: Arc<AtomicBool>,
    was_just_woken: Cell<bool>,
}

pub(super) enum Event {
    Message(String),
    Woken,
    End,
}

impl Connection {
    /// Does the set-up, calls `run`, and tells Storm of any error.
    pub fn serve(config: Config, role: Role, run: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let (mut redirection, input, output) = take_over()?;
        let mut input = Input { file: input, frames: Frames::new(Limits::new().size()) };
        let setup = input.next()?.ok_or("standard input has ended before Storm's first message")?;
        let setup = Setup::parse(&setup).map_err(|what| format!("Storm has written {what}"))?;
        let settings = setup.settings_beside(settings_of(&config))?;
        let wants_task_ids = settings.get("tuplewire.need_task_ids")?.unwrap_or(false);
        let (task_ids, answers) = channel();
        let storm = Arc::new(Storm::new(role, output, wants_task_ids.then_some(answers)));

        let pid_file = setup.pid_directory.join(std::process::id().to_string());
        File::create(&pid_file).map_err(|why| format!("cannot create {}: {why}", pid_file.display()))?;
        storm.send_now(&json!({ "pid": std::process::id() }).to_string());
        let logs = storm.clone();
        redirection.forward(move |level, line| {
            logs.send_now(&json!({ "command": "log", "level": level, "msg": line }).to_string())
        })?;

        let tasks = setup.outline.components.iter().map(|component| component.tasks).sum();
        let outcome = Guest::new(setup.outline, setup.task, config, settings, storm.clone())
            .map_err(Into::into)
            .and_then(|guest| {
                let (sender, messages) =
                    sync_channel(if wants_task_ids { MAX_WAITING_WITH_TASK_IDS } else { MAX_WAITING });
                let connection = Self {
                    guest,
                    storm: storm.clone(),
                    tasks,
                    messages,
                    is_terminated: Arc::default(),
                    was_just_woken: Cell::new(false),
                };
                connection.listen(input, sender, wants_task_ids.then_some(task_ids))?;
                run(&connection)
            });
        drop(redirection);
        match &outcome {
            Ok(()) => storm.flush(),
            Err(error) => storm.send_now(&json!({ "command": "error", "msg": error.to_string() }).to_string()),
        }
        outcome
    }

    fn listen(
        &self,
        mut input: Input,
        messages: SyncSender<Result<String>>,
        task_ids: Option<Sender<String>>,
    ) -> io::Result<()> {
        signal_hook::flag::register_conditional_default(SIGTERM, self.is_terminated.clone())?;
        signal_hook::flag::register(SIGTERM, self.is_terminated.clone())?;
        input.frames.max_bytes = self.limits().size();
        let unparker = self.guest.parker.unparker().clone();
        std::thread::Builder::new().name("tuplewire input".into()).spawn(move || {
            let outcome = input.pass_on(&messages, task_ids, || unparker.unpark());
            if let Err(error) = outcome {
                let _ = messages.send(Err(error));
            }
            drop(messages);
            unparker.unpark();
        })?;
        Ok(())
    }

    /// A bolt that keeps waking itself gets its inputs too.
    pub fn next_event(&self) -> Result<Event> {
        loop {
            if self.is_terminated.load(Ordering::Relaxed) {
                return Ok(Event::End);
            }
            if !self.was_just_woken.take() && self.guest.take_is_woken() {
                self.was_just_woken.set(true);
                return Ok(Event::Woken);
            }
            match self.messages.try_recv() {
                Ok(message) => return message.map(Event::Message),
                Err(TryRecvError::Disconnected) => return Ok(Event::End),
                Err(TryRecvError::Empty) => {
                    self.storm.flush();
                    self.guest.parker.park_timeout(POLL);
                }
            }
        }
    }

    pub fn limits(&self) -> Limits {
        self.guest.task.registry().limits()
    }

    pub fn task_numbered(&self, number: i64) -> Option<TaskId> {
        task_numbered(number).filter(|&task| (position_of(task) as usize) < self.tasks)
    }
}

/// The real standard input.
struct Input {
    file: File,
    frames: Frames,
}

impl Input {
    /// With task IDs it never waits for room, since an emit may be waiting for an answer that is further back.
    fn pass_on(
        &mut self,
        messages: &SyncSender<Result<String>>,
        task_ids: Option<Sender<String>>,
        wake: impl Fn(),
    ) -> Result<()> {
        while let Some(message) = self.next()? {
            match &task_ids {
                Some(task_ids) if message.trim_start().starts_with('[') => task_ids.send(message)?,
                Some(_) => {
                    if let Err(TrySendError::Full(_)) = messages.try_send(Ok(message)) {
                        return Err(
                            "too many tuples wait for a child with `need_task_ids`; set `topology.max.spout.pending`"
                                .into(),
                        );
                    }
                }
                None => messages.send(Ok(message)).map_err(|_| "the component has ended")?,
            }
            wake();
        }
        Ok(())
    }

    /// `None` at its end.
    fn next(&mut self) -> Result<Option<String>> {
        loop {
            if let Some(message) = self.frames.take().map_err(|what| format!("Storm has written {what}"))? {
                return Ok(Some(message));
            }
            match self.frames.fill(&self.file) {
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(why) if why.kind() == io::ErrorKind::Interrupted => {}
                Err(why) => return Err(why.into()),
            }
        }
    }
}
