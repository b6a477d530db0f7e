//! What a worker tells another of itself, and the lines by which a difference is shown.

use std::collections::HashSet;
use std::time::Duration;

use tuplewire_core::internal::{Body, Header, Schema};
use tuplewire_derive::Codec;

use crate::graph::{Graph, Plan};

const MAX_LINES_SHOWN: usize = 40;

/// The components, streams and groupings.
pub(crate) fn shape_of(graph: &Graph) -> String {
    let mut lines = Vec::from_iter(graph.has_event_time.then(|| "it has event time".to_owned()));
    for component in &graph.components {
        lines.push(format!(
            "`{}` has {} tasks on {} executors",
            component.name,
            component.tasks.len(),
            component.executors
        ));
        for stream in &component.streams {
            lines.push(format!("`{}` has the fields {:?}", stream.id, stream.fields));
            let subscribers =
                stream.subscribers.iter().map(|(position, grouping)| (&graph.components[*position].name, grouping));
            lines.extend(subscribers.map(|(name, grouping)| format!("`{name}` takes `{}` by {grouping}", stream.id)));
        }
    }
    lines.join("\n") + "\n"
}

#[derive(Default, Codec)]
pub(crate) struct Manifest {
    /// What must be equal, as lines.
    pub layout: String,
    /// The ID and the fingerprint of each type that the worker may send.
    pub types: Vec<(u32, u64)>,
    pub peer_timeout: Duration,
    pub allows_field_loss: bool,
    /// Whether its launcher has been part of the running topology.
    pub has_run: bool,
}

impl Manifest {
    pub fn of(plan: &Plan, types: impl Iterator<Item = Header>, has_run: bool) -> Self {
        let options = plan.options();
        let lines = [
            format!("topology `{}` on {} workers", plan.graph.name, plan.workers()),
            format!("{:?}", plan.registry.limits()),
            format!("checkpoints are {}", if options.has_checkpoints() { "on" } else { "off" }),
            shape_of(&plan.graph),
        ];
        Self {
            layout: lines.join("\n"),
            types: types.map(|header| (header.id, header.fingerprint)).collect(),
            peer_timeout: options.peer_timeout,
            allows_field_loss: options.allow_field_loss,
            has_run,
        }
    }
}

/// Its types, variants and fields.
pub(super) fn lines_of(schema: &Schema) -> String {
    let mut lines = Vec::new();
    for definition in schema.definitions() {
        let (name, id) = (&definition.name, definition.id);
        match definition.body() {
            Body::Struct(_) => lines.push(format!("struct {name}, ID {id:08x}")),
            Body::Enum(variants) => {
                lines.push(format!("enum {name}, ID {id:08x}"));
                lines.extend(variants.iter().map(|variant| format!("{name}::{}", variant.name)));
            }
            Body::Opaque(opaque) => lines.push(format!("{name} by {}, {:?}, ID {id:08x}", opaque.codec, opaque.kind)),
        }
        let fields = definition.body().fields();
        lines.extend(fields.map(|(variant, field)| format!("{name}{}: {}", field.step(variant), field.shape)));
    }
    lines.join("\n") + "\n"
}

/// The lines that only one side has, each on a new line after the side's name. If both have the same lines in
/// another order, it shows the first place where they part.
pub(crate) fn difference((our_name, ours): (&str, &str), (their_name, theirs): (&str, &str)) -> String {
    if ours == theirs {
        return String::new();
    }
    let only_ours = lines_missing_from(theirs, ours).map(|line| (our_name, line));
    let only_theirs = lines_missing_from(ours, theirs).map(|line| (their_name, line));
    let mut lines = only_ours.chain(only_theirs).map(|(side, line)| format!("\n  only {side}: {}", printable(line)));
    let shown: String = lines.by_ref().take(MAX_LINES_SHOWN).collect();
    if shown.is_empty() {
        let (our_line, their_line) = ours.lines().zip(theirs.lines()).find(|(a, b)| a != b).unwrap_or_default();
        let our_line = printable(our_line);
        let their_line = printable(their_line);
        return format!("\n  the order differs: {our_name} has \"{our_line}\" where {their_name} has \"{their_line}\"");
    }
    match lines.count() {
        0 => shown,
        more => format!("{shown}\n  and {more} more lines"),
    }
}

fn lines_missing_from<'a>(other: &'a str, text: &'a str) -> impl Iterator<Item = &'a str> {
    let known: HashSet<_> = other.lines().collect();
    text.lines().filter(move |line| !known.contains(line))
}

fn printable(line: &str) -> String {
    line.replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::difference;

    #[test]
    fn a_difference_has_the_lines_of_one_side_or_else_the_first_that_has_moved() {
        let of = |ours, theirs| difference(("A", ours), ("B", theirs));
        assert_eq!(of("x\ny\n", "x\ny\n"), "");
        assert_eq!(of("x\ny\n", "z\x1b!\nx\n"), "\n  only A: y\n  only B: z !");
        assert_eq!(of("x\ny\nz\n", "x\nz\ny\n"), "\n  the order differs: A has \"y\" where B has \"z\"");
    }
}
