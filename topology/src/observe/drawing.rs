//! The topology as an SVG picture, with a column for each rank.

use maud::{Markup, html};

use super::TaskLoad;
use crate::DEFAULT_STREAM;
use crate::graph::{Component, Plan, Role};

const WIDTH: usize = 170;
const HEIGHT: usize = 76;
const COLUMN: usize = WIDTH + 130;
const ROW: usize = HEIGHT + 36;
const MARGIN: usize = 4;

/// Longer names are cut, and are whole in their tooltips.
const MAX_CHARACTERS: usize = 18;

pub(super) fn drawing(plan: &Plan, tasks: &[TaskLoad], bottleneck: Option<&TaskLoad>) -> Markup {
    let components: Vec<_> = plan.graph.declared().collect();
    let mut rows = vec![0; components.len()];
    let mut corners = Vec::new();
    for component in &components {
        corners.push((MARGIN + component.rank * COLUMN, MARGIN + rows[component.rank] * ROW));
        rows[component.rank] += 1;
    }
    let (right, bottom) = corners.iter().fold((0, 0), |(right, bottom), (x, y)| (right.max(*x), bottom.max(*y)));
    html! {
        svg width=(right + WIDTH + MARGIN) height=(bottom + HEIGHT + MARGIN) role="img" aria-label="The topology" {
            @for (component, from) in components.iter().zip(&corners) {
                @for stream in &component.streams {
                    @for (subscriber, grouping) in &stream.subscribers {
                        @let name = Some(&stream.id.stream).filter(|name| *name != DEFAULT_STREAM);
                        @if let Some(to) = corners.get(*subscriber) {
                            (arrow(*from, *to, &name.map_or(grouping.to_string(), |name| format!("{name}: {grouping}"))))
                        }
                    }
                }
            }
            @for (component, corner) in components.iter().zip(&corners) {
                (node(component, *corner, tasks, bottleneck.is_some_and(|task| task.component == component.name)))
            }
        }
    }
}

fn arrow(from: (usize, usize), to: (usize, usize), label: &str) -> Markup {
    let ((x1, y1), (x2, y2)) = ((from.0 + WIDTH, from.1 + HEIGHT / 2), (to.0, to.1 + HEIGHT / 2));
    let middle = (x1 + x2) / 2;
    html! {
        g.arrow {
            title { (label) }
            path d=(format!("M{x1} {y1} C{middle} {y1} {middle} {y2} {x2} {y2} m-8 -5 l8 5 l-8 5")) {}
            text x=(middle) y=((y1 + y2) / 2 - 8) { (shortened(label)) }
        }
    }
}

fn node(component: &Component, (x, y): (usize, usize), tasks: &[TaskLoad], is_bottleneck: bool) -> Markup {
    let own = || tasks.iter().filter(|task| task.component == component.name);
    let is_spout = component.role == Role::Spout;
    let rate: f64 = own().map(|task| per_second(task, if is_spout { task.emitted } else { task.executed })).sum();
    let busiest = own().map(|task| task.share(task.busy)).fold(0.0, f64::max);
    let bar = WIDTH - 28;
    html! {
        g.node.bottleneck[is_bottleneck] transform=(format!("translate({x} {y})")) {
            title { (component.name) ": its busiest task is busy " (format!("{:.0}%", 100.0 * busiest)) }
            rect width=(WIDTH) height=(HEIGHT) rx=(if is_spout { 20 } else { 4 }) {}
            text.name x="14" y="24" { (shortened(&component.name)) }
            text x="14" y="45" { (abbreviated(rate)) "/s · tasks: " (component.tasks.len()) }
            rect.track x="14" y="55" width=(bar) height="8" {}
            rect.busy x="14" y="55" width=(busiest * bar as f64) height="8" {}
        }
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A count of the task's, for each second of its time.
pub(super) fn per_second(task: &TaskLoad, count: u64) -> f64 {
    count as f64 * task.share(std::time::Duration::from_secs(1))
}

/// Such as `1.2 M`. A unit can follow.
pub(super) fn abbreviated(number: f64) -> String {
    match [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| number >= *unit) {
        Some((unit, prefix)) => format!("{:.1} {prefix}", number / unit),
        None => format!("{:.0} ", number.abs()),
    }
}
