//! What the child says to Storm. Any thread may say something.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::json;
use tuplewire_json::internal::print_string;
use tuplewire_topology::internal::Engine;
use tuplewire_topology::{TaskId, Tuple};

use crate::protocol::{END, number_of, print_values, task_numbered};

/// While inputs keep coming, messages are written together, but not for longer than this.
const FLUSH_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Spout,
    Bolt,
}

pub(super) struct Storm {
    role: Role,
    state: Mutex<State>,
    /// Storm's answers to emits, if they are asked for.
    task_ids: Option<Mutex<Receiver<String>>>,
}

struct State {
    output: BufWriter<File>,
    flushed: Instant,
    /// Storm's ID of each open input, and how many calls and holds keep it open. Storm dies of an ID that is not open.
    inputs: foldhash::HashMap<u64, (String, usize)>,
    last_root: u64,
}

impl State {
    /// If Storm has gone, the end of the input tells of that.
    fn send(&mut self, message: &str) {
        let _ = self.output.write_all(message.as_bytes()).and_then(|()| self.output.write_all(END.as_bytes()));
        if self.flushed.elapsed() >= FLUSH_INTERVAL {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let _ = self.output.flush();
        self.flushed = Instant::now();
    }

    fn release(&mut self, root: u64) {
        let Some((_, keepers)) = self.inputs.get_mut(&root) else { return };
        *keepers -= 1;
        if *keepers == 0 {
            self.settle(root, "ack");
        }
    }

    fn fail(&mut self, root: u64, cause: &str) {
        self.send(&json!({ "command": "error", "msg": cause }).to_string());
        self.settle(root, "fail");
    }

    fn settle(&mut self, root: u64, command: &str) {
        if let Some((id, _)) = self.inputs.remove(&root) {
            self.send(&format!(r#"{{"command":"{command}","id":{id}}}"#));
        }
    }
}

impl Storm {
    pub fn new(role: Role, output: File, task_ids: Option<Receiver<String>>) -> Self {
        let state =
            State { output: BufWriter::new(output), flushed: Instant::now(), inputs: Default::default(), last_root: 0 };
        Self { role, state: Mutex::new(state), task_ids: task_ids.map(Mutex::new) }
    }

    pub fn send_now(&self, message: &str) {
        let mut state = self.state.lock();
        state.send(message);
        state.flush();
    }

    pub fn sync(&self) {
        self.send_now(r#"{"command":"sync"}"#);
    }

    pub fn flush(&self) {
        self.state.lock().flush();
    }

    /// Returns the root for an input. [`close`](Self::close) must follow.
    pub fn open(&self, id: &str) -> u64 {
        let state = &mut *self.state.lock();
        let mut json = String::new();
        print_string(id, &mut json);
        state.last_root += 1;
        state.inputs.insert(state.last_root, (json, 1));
        state.last_root
    }

    pub fn close(&self, root: u64, outcome: Result<(), String>) {
        match outcome {
            Ok(()) => self.state.lock().release(root),
            Err(cause) => self.state.lock().fail(root, &cause),
        }
    }
}

impl Engine for Storm {
    fn emit(&self, tuple: &Tuple<'_>, direct: Option<TaskId>, roots: &[u64]) -> Result<Vec<TaskId>, String> {
        let answers = self.task_ids.as_ref().filter(|_| direct.is_none());
        let mut message = match direct {
            Some(task) => format!(r#"{{"command":"emit","task":{},"stream":"#, number_of(task)),
            None => format!(r#"{{"command":"emit","need_task_ids":{},"stream":"#, answers.is_some()),
        };
        print_string(tuple.source_stream(), &mut message);
        message.push_str(r#","tuple":"#);
        print_values(tuple, &mut message).map_err(|why| why.to_string())?;
        let mut state = self.state.lock();
        let _ = match (self.role, roots) {
            // As text, since Storm's numbers are signed.
            (Role::Spout, [id]) => write!(message, r#","id":"{id}"}}"#),
            (Role::Spout, _) => write!(message, "}}"),
            (Role::Bolt, _) => {
                let anchors = Vec::from_iter(roots.iter().filter_map(|root| Some(&*state.inputs.get(root)?.0)));
                write!(message, r#","anchors":[{}]}}"#, anchors.join(","))
            }
        };
        state.send(&message);
        let Some(answers) = answers else { return Ok(Vec::from_iter(direct)) };
        state.flush();
        drop(state);
        // No answer comes once Storm has gone.
        let Ok(answer) = answers.lock().recv() else { return Ok(Vec::new()) };
        let numbers: Vec<i64> =
            serde_json::from_str(&answer).map_err(|why| format!("Storm's task IDs make no sense: {why}"))?;
        Ok(numbers.into_iter().filter_map(task_numbered).collect())
    }

    fn hold(&self, root: u64) {
        if let Some((_, keepers)) = self.state.lock().inputs.get_mut(&root) {
            *keepers += 1;
        }
    }

    fn release(&self, root: u64) {
        let mut state = self.state.lock();
        state.release(root);
        state.flush();
    }

    fn fail(&self, root: u64, cause: &str) {
        let mut state = self.state.lock();
        state.fail(root, cause);
        state.flush();
    }
}
