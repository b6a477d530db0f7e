//! Shows a run while it lasts: on a terminal, to the `metrics` recorder, and on the dashboard.

use std::collections::VecDeque;
use std::fmt::Display;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Report;
#[cfg(feature = "dashboard")]
use super::dashboard::Dashboard;
use super::recorder::Recorded;
use super::samples::metrics_of;
use crate::Error;
use crate::counters::AllTasks;
use crate::protocol::Phase;

/// What is shown as live is about so many seconds.
const RECENT_SECONDS: usize = 5;

pub(crate) struct Displays {
    /// It draws nothing unless standard error is a terminal.
    progress: Option<ProgressBar>,
    recorded: Recorded,
    #[cfg(feature = "dashboard")]
    dashboard: Option<Dashboard>,
    /// The tasks' counters, once a second.
    history: VecDeque<(Instant, AllTasks)>,
}

impl Displays {
    pub fn new(report: &Report, are_processes: bool) -> Result<Self, Error> {
        let options = report.plan.options();
        let with_progress = are_processes && options.progress;
        let style = || ProgressStyle::with_template("{msg}").expect("the template is valid");
        let progress =
            with_progress.then(|| ProgressBar::no_length().with_style(style()).with_finish(ProgressFinish::AndClear));
        Ok(Self {
            progress,
            recorded: Recorded::default(),
            #[cfg(feature = "dashboard")]
            dashboard: options.dashboard.as_ref().map(|address| Dashboard::start(address, report)).transpose()?,
            history: VecDeque::new(),
        })
    }

    pub fn warn(&self, message: impl Display) {
        #[cfg(feature = "dashboard")]
        if let Some(dashboard) = &self.dashboard {
            dashboard.warn(message.to_string());
        }
        match &self.progress {
            Some(table) => table.suspend(|| tuplewire_core::warn(message)),
            None => tuplewire_core::warn(message),
        }
    }

    /// Makes the report's bottleneck that of the last seconds.
    pub fn look_back(&mut self, report: &mut Report, now: Instant) {
        if self.history.back().is_none_or(|(time, _)| now - *time >= Duration::from_secs(1)) {
            self.history.push_back((now, report.totals.tasks.clone()));
        }
        if self.history.len() > RECENT_SECONDS {
            report.earlier_tasks = self.history.pop_front().map(|(_, tasks)| tasks).unwrap_or_default();
        }
    }

    #[cfg_attr(not(feature = "dashboard"), expect(unused_variables))]
    pub fn show(&mut self, report: &Report, phase: Phase) {
        #[cfg(feature = "dashboard")]
        if let Some(dashboard) = &self.dashboard {
            dashboard.show(report, phase);
        }
        if let Some(progress) = self.progress.as_ref().filter(|progress| !progress.is_hidden()) {
            progress.set_message(report.to_string());
        }
        for metric in metrics_of(report).iter() {
            self.recorded.update(metric);
        }
    }
}
