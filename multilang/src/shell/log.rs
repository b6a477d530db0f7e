//! What a child says to people: its logs, its errors and its standard error.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const LAST_LINES: usize = 20;
const MAX_LINE_BYTES: usize = 1000;

/// A child that says more gets a count in place of the rest.
const MAX_LINES_IN_A_SECOND: u32 = 100;

pub(super) struct Log {
    /// Such as ``task 0 of `split` ``.
    task: String,
    state: Mutex<State>,
}

struct State {
    last_lines: VecDeque<String>,
    second: Instant,
    lines_in_second: u32,
}

impl Log {
    pub fn new(task: String) -> Self {
        Self {
            task,
            state: Mutex::new(State { last_lines: VecDeque::new(), second: Instant::now(), lines_in_second: 0 }),
        }
    }

    /// Levels are Storm's, where an unknown one is 2.
    pub fn log(&self, level: i64, text: &str) {
        let task = &self.task;
        match level {
            0 => tracing::trace!(target: "tuplewire", task, "{}", printable(text)),
            1 => tracing::debug!(target: "tuplewire", task, "{}", printable(text)),
            3 | 4 => self.warn(text),
            _ => tracing::info!(target: "tuplewire", task, "{}", printable(text)),
        }
    }

    /// Shows the text, and keeps its last lines for an error.
    pub fn warn(&self, text: &str) {
        let state = &mut *self.state.lock();
        for line in text.lines().filter(|line| !line.trim().is_empty()).map(printable) {
            if state.second.elapsed() >= Duration::from_secs(1) {
                if let Some(left_out @ 1..) = state.lines_in_second.checked_sub(MAX_LINES_IN_A_SECOND) {
                    tuplewire_core::warn(format_args!("the child of {} wrote {left_out} more lines", self.task));
                }
                (state.second, state.lines_in_second) = (Instant::now(), 0);
            }
            state.lines_in_second += 1;
            if state.lines_in_second <= MAX_LINES_IN_A_SECOND {
                tuplewire_core::warn(format_args!("the child of {} says: {line}", self.task));
            }
            if state.last_lines.len() == LAST_LINES {
                state.last_lines.pop_front();
            }
            state.last_lines.push_back(line);
        }
    }

    /// Returns at the end of the input.
    pub fn follow(&self, standard_error: impl Read) {
        let mut input = BufReader::new(standard_error);
        let mut line = Vec::new();
        while let Ok(1..) = input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line) {
            self.warn(&String::from_utf8_lossy(&line));
            line.clear();
        }
    }

    /// To end a sentence with.
    pub fn last_lines(&self) -> String {
        let lines = &self.state.lock().last_lines;
        let heading = if lines.is_empty() { "" } else { ". Its last lines:" };
        lines.iter().fold(heading.to_owned(), |text, line| format!("{text}\n  {line}"))
    }
}

/// A terminal would obey control characters.
pub(super) fn printable(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_LINE_BYTES)].replace(char::is_control, " ")
}
