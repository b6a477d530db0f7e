//! The topology as a picture.

use std::collections::BTreeSet;

use crate::graph::{Plan, Role};
use crate::{Config, DEFAULT_STREAM, Error, Topology};

impl Topology {
    /// A Mermaid flowchart of the components, their groupings, and their workers under `config`.
    ///
    /// # Errors
    /// If the config cannot be used.
    pub fn mermaid(&self, config: &Config) -> Result<String, Error> {
        let plan = Plan::new(self.graph.clone(), config.clone())?;
        let mut lines = vec!["flowchart LR".to_owned()];
        for (position, component) in plan.graph.components.iter().enumerate() {
            let workers: BTreeSet<_> = component.tasks.iter().map(|&task| plan.worker_of(task)).collect();
            let workers: Vec<_> = workers.iter().map(usize::to_string).collect();
            let label = format!(
                "\"{}<br>tasks: {}<br>workers: {}\"",
                escaped(&component.name),
                component.tasks.len(),
                workers.join(", ")
            );
            lines.push(match component.role {
                Role::Spout => format!("c{position}([{label}])"),
                Role::Bolt => format!("c{position}[{label}]"),
                Role::Sink => format!("c{position}[({label})]"),
            });
        }
        for (position, component) in plan.graph.components.iter().enumerate() {
            for stream in &component.streams {
                let name = Some(&stream.id.stream).filter(|name| *name != DEFAULT_STREAM);
                for (subscriber, grouping) in &stream.subscribers {
                    let label = name.map_or(grouping.to_string(), |name| format!("{name}: {grouping}"));
                    lines.push(format!("c{position} -->|\"{}\"| c{subscriber}", escaped(&label)));
                }
            }
        }
        Ok(lines.join("\n    ") + "\n")
    }
}

/// Mermaid reads HTML, Markdown, icons and its own syntax in a label, but not in its entity codes.
fn escaped(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_alphanumeric() || c == ' ' { c.to_string() } else { format!("#{};", u32::from(c)) })
        .collect()
}
