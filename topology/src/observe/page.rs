//! The dashboard's page. It has no script and reloads itself, and the templates escape all text.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::drawing::{abbreviated, drawing, per_second};
use super::{Report, TaskLoad};
use crate::protocol::Phase;

/// Of more tasks than this, the table has the busiest.
const MAX_ROWS: usize = 200;

#[derive(Clone)]
pub(super) struct Warning {
    pub time: SystemTime,
    pub text: String,
}

pub(super) fn page(report: &Report, phase: Phase, warnings: &VecDeque<Warning>, is_live: bool) -> String {
    let plan = &report.plan;
    let bottleneck = report.bottleneck();
    let tasks: Vec<_> = report.recent_tasks().iter().map(|(task, counts)| TaskLoad::new(plan, *task, counts)).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                @if is_live { meta http-equiv="refresh" content="2"; }
                title { (plan.graph.name) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { (plan.graph.name) }
                    span.state.running[phase == Phase::Running] { (phase) }
                    @if is_live { a href="?paused" { "Pause this page" } } @else { a href="./" { "Resume" } }
                }
                p.facts { (facts(report)) }
                @for finding in report.findings() { p.finding { (finding) "." } }
                figure { (drawing(plan, &tasks, bottleneck.as_ref())) }
                h2 { "Tasks, in the last five seconds" }
                (table(tasks, bottleneck.as_ref()))
                h2 { "Recent errors and warnings" }
                @if warnings.is_empty() { p.facts { "There are none." } }
                @for Warning { time, text } in warnings {
                    p.warning { time { (Timestamp::try_from(*time).map(date).unwrap_or_default()) } (text) }
                }
            }
        }
    };
    page.into_string()
}

fn facts(report: &Report) -> String {
    let mut facts = vec![
        format!("workers: {}", report.plan.workers()),
        format!("up for {} s", report.elapsed().as_secs()),
        format!("restarts: {}", report.restarts()),
    ];
    if let Some((age, bytes)) = report.checkpoint_age().zip(report.checkpoint_bytes()) {
        facts.push(format!("last checkpoint: {:.1} s ago, {}B", age.as_secs_f64(), abbreviated(bytes as f64)));
    }
    facts.extend(report.dropped_fields().iter().map(|(path, count)| format!("{path} dropped: {count}")));
    facts.join(" · ")
}

fn table(mut tasks: Vec<TaskLoad>, bottleneck: Option<&TaskLoad>) -> Markup {
    let left_out = tasks.len().saturating_sub(MAX_ROWS);
    if left_out > 0 {
        tasks.sort_by_key(|task| std::cmp::Reverse(task.busy));
        tasks.truncate(MAX_ROWS);
    }
    let has_watermarks = tasks.iter().any(|task| task.watermark.is_some());
    let has_backlogs = tasks.iter().any(|task| task.backlog.is_some());
    let latency = |time: Option<Duration>| time.map(|time| format!("{time:.1?}")).unwrap_or_default();
    html! {
        table {
            tr {
                th { "Component" } th { "Task" } th { "Worker" } th { "In/s" } th { "Out/s" }
                th { "Busy" } th { "Blocked" } th { "Idle" } th { "Queued" } th { "Latency" } th { "99%" }
                @if has_backlogs { th { "Backlog" } }
                @if has_watermarks { th { "Watermark" } }
            }
            @for task in &tasks {
                tr.bottleneck[bottleneck == Some(task)] {
                    td { (task.component) } td { (task.index) } td { (task.worker) }
                    @for count in [task.executed, task.emitted] { td { (abbreviated(per_second(task, count))) } }
                    @for time in [task.busy, task.blocked, task.idle] { td { (format!("{:.0}%", 100.0 * task.share(time))) } }
                    td { (task.queued) }
                    @for quantile in [0.5, 0.99] { td { (latency(task.latency(quantile))) } }
                    @if has_backlogs { td { @if let Some(backlog) = task.backlog { (backlog) } } }
                    @if has_watermarks {
                        td { (task.watermark.and_then(|it| Timestamp::from_millisecond(it).ok()).map(date).unwrap_or_default()) }
                    }
                }
            }
        }
        @if left_out > 0 { p.facts { (left_out) " tasks that are less busy are left out." } }
    }
}

fn date(time: Timestamp) -> String {
    time.strftime("%F %T UTC").to_string()
}
