//! The tables and the chart.

use std::collections::BTreeMap;

use harness::{Entrant, Times};

pub const FIXED: &str = "tuplewire, fixed IDs";

pub struct Outcome {
    pub name: &'static str,
    pub times: Times,
    pub sizes: BTreeMap<&'static str, f64>,
}

impl Outcome {
    fn fastest_peer(&self, operation: &str) -> Option<Entrant> {
        let peers =
            self.times.0.keys().copied().filter(|(done, peer)| *done == operation && !peer.starts_with("tuplewire"));
        peers.min_by(|a, b| self.times.of(*a).total_cmp(&self.times.of(*b)))
    }

    pub fn print(&self) {
        println!("\n| {:<20} | encode ns | decode ns |  bytes |\n|---|--:|--:|--:|", self.name);
        for &(_, name) in self.times.0.keys().filter(|(operation, _)| *operation == "encode") {
            let [encode, decode] = ["encode", "decode"].map(|operation| self.times.of((operation, name)));
            println!("| {name:<20} | {encode:>9.1} | {decode:>9.1} | {:>6.1} |", self.sizes[name]);
        }
        let others = self.times.0.keys().filter(|(operation, _)| !matches!(*operation, "encode" | "decode"));
        let others: Vec<_> =
            others.map(|&entrant| format!("{} by {} {:.1}", entrant.0, entrant.1, self.times.of(entrant))).collect();
        println!("\n{}", others.join(", "));
    }
}

pub fn print_ratios(outcomes: &[Outcome]) {
    let row = |title: &str, cell: &dyn Fn(&Outcome) -> Option<String>| {
        let cells: Vec<_> =
            outcomes.iter().map(|outcome| format!("{:>19}", cell(outcome).unwrap_or_default())).collect();
        println!("| {title:<25} | {} |", cells.join(" | "));
    };
    println!();
    row("Our time over the peer's", &|outcome| Some(outcome.name.to_owned()));
    println!("|---|{}", "--:|".repeat(outcomes.len()));
    for operation in ["encode", "decode", "encode_any", "decode_any"] {
        row(&format!("{operation} / fastest peer"), &|outcome| {
            let peer = outcome.fastest_peer(operation)?;
            Some(format!("{:.2} ({})", outcome.times.ratio((operation, "tuplewire"), peer), peer.1))
        });
    }
    row("decode into / fastest peer", &|outcome| {
        Some(format!("{:.2}", outcome.times.ratio(("decode into", "tuplewire"), outcome.fastest_peer("decode")?)))
    });
    for operation in ["encode", "decode"] {
        row(&format!("{operation}, fixed / fastest"), &|outcome| {
            let ours = Some((operation, FIXED)).filter(|ours| outcome.times.0.contains_key(ours))?;
            Some(format!("{:.2}", outcome.times.ratio(ours, outcome.fastest_peer(operation)?)))
        });
    }
    for operation in ["encode", "decode", "borrowed"] {
        row(&format!("{operation} / postcard"), &|outcome| {
            let peer = Some((operation, "postcard")).filter(|peer| outcome.times.0.contains_key(peer))?;
            Some(format!("{:.2}", outcome.times.ratio((operation, "tuplewire"), peer)))
        });
    }
}

/// One panel for each set and direction, with bars relative to postcard's time.
pub fn chart(outcomes: &[Outcome]) -> String {
    let mut shapes = String::new();
    for (row, outcome) in outcomes.iter().enumerate() {
        for (column, operation) in ["encode", "decode"].into_iter().enumerate() {
            let (left, top, postcard) = (10 + 400 * column, 45 + 85 * row, (operation, "postcard"));
            shapes += &format!("<text x='{left}' y='{top}' font-weight='bold'>{}: {operation}</text>\n", outcome.name);
            let bars = [(operation, "tuplewire")]
                .into_iter()
                .chain(outcome.fastest_peer(operation).filter(|peer| *peer != postcard));
            for (index, entrant) in bars.chain([postcard]).enumerate() {
                let (x, y, time) = (left + 125, top + 18 * (index + 1), outcome.times.of(entrant));
                let (width, fill) = (
                    (200.0 * time / outcome.times.of(postcard)) as usize,
                    if index == 0 { "#1a7f5a" } else { "#9aa0a6" },
                );
                shapes += &format!("<text x='{left}' y='{y}'>{}</text>", entrant.1);
                shapes += &format!("<rect x='{x}' y='{}' width='{width}' height='13' fill='{fill}'/>", y - 11);
                shapes += &format!("<text x='{}' y='{y}'>{time:.0}</text>\n", x + width + 5);
            }
        }
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='{}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='10' y='18'>Nanoseconds a record: tuplewire, the fastest peer and postcard. Shorter is better.</text>\n{shapes}</svg>\n",
        35 + 85 * outcomes.len(),
    )
}
