//! Shows a run while it lasts: to the `metrics` recorder, and on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use metrics::{Label, counter, gauge};

use super::Report;

pub(crate) struct Displays {
    topology: Label,
    /// It draws nothing unless standard error is a terminal.
    progress: Option<ProgressBar>,
}

impl Displays {
    pub fn new(topology: &str, with_progress: bool) -> Self {
        let style = || ProgressStyle::with_template("{msg}").expect("the template is valid");
        let progress =
            with_progress.then(|| ProgressBar::no_length().with_style(style()).with_finish(ProgressFinish::AndClear));
        Self { topology: Label::new("topology", topology.to_owned()), progress }
    }

    pub fn warn(&self, message: impl std::fmt::Display) {
        match &self.progress {
            Some(table) => table.suspend(|| tuplewire_core::warn(message)),
            None => tuplewire_core::warn(message),
        }
    }

    pub fn show(&self, report: &Report) {
        if let Some(progress) = self.progress.as_ref().filter(|progress| !progress.is_hidden()) {
            progress.set_message(report.to_string());
        }
        let labels = |more: &[(&'static str, &str)]| -> Vec<_> {
            [self.topology.clone()]
                .into_iter()
                .chain(more.iter().map(|&(key, value)| Label::new(key, value.to_owned())))
                .collect()
        };
        for (name, counters) in report.components() {
            let labels = || labels(&[("component", name)]);
            counter!("tuplewire_executed_total", labels()).absolute(counters.executed);
            counter!("tuplewire_acked_total", labels()).absolute(counters.acked);
            counter!("tuplewire_failed_total", labels()).absolute(counters.failed);
            counter!("tuplewire_timed_out_total", labels()).absolute(counters.timed_out);
            gauge!("tuplewire_pending", labels()).set(counters.pending as f64);
            gauge!("tuplewire_queued", labels()).set(counters.queued as f64);
            gauge!("tuplewire_latency_seconds", labels()).set(counters.latency());
        }
        for (name, load) in &report.load() {
            let labels = || labels(&[("component", name)]);
            counter!("tuplewire_expired_total", labels()).absolute(load.expired);
            counter!("tuplewire_late_total", labels()).absolute(load.late);
            counter!("tuplewire_busy_microseconds_total", labels()).absolute(load.busy.as_micros() as u64);
            counter!("tuplewire_blocked_microseconds_total", labels()).absolute(load.blocked.as_micros() as u64);
        }
        for traffic in report.traffic() {
            let (stream, types) = (&traffic.stream, traffic.types.join(", "));
            let labels =
                || labels(&[("component", stream.component()), ("stream", stream.stream()), ("types", &types)]);
            counter!("tuplewire_emitted_total", labels()).absolute(traffic.tuples);
            counter!("tuplewire_emitted_bytes_total", labels()).absolute(traffic.bytes);
        }
        for (name, uses) in report.fallback_uses() {
            counter!("tuplewire_fallback_uses_total", labels(&[("type", name)])).absolute(*uses);
        }
        counter!("tuplewire_sent_bytes_total", labels(&[])).absolute(report.bytes_between_workers());
        counter!("tuplewire_restarts_total", labels(&[])).absolute(report.restarts().into());
    }
}
