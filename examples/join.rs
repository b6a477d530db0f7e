//! Joins each order with a payment that comes within ten minutes of it, in whichever order the two arrive.

use tuplewire::topology::*;

const INTERVAL: i64 = 10 * 60_000;

/// For each order, its time and those of its payments, until no payment can match any more.
struct Join(KeyedState<u64, (Option<i64>, Vec<i64>)>, Timers<u64>);

impl Bolt for Join {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        let (id, time) = (input.get("order")?, input.time().ok_or("a tuple has no time")?);
        let (ordered, payments) = self.0.entry(id)?.or_default();
        if input.source_component() == "orders" {
            *ordered = Some(time)
        } else {
            payments.push(time)
        }
        Ok(self.1.set(id, time + INTERVAL)?)
    }

    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        while let Some((id, now)) = self.1.next_due(out)? {
            let Some((ordered, payments)) = self.0.get_mut(&id)? else { continue };
            if let Some(start) = ordered.take_if(|start| *start + INTERVAL <= now) {
                let is_paid = payments.iter().any(|time| (start..=start + INTERVAL).contains(time));
                out.emit((id, if is_paid { "paid" } else { "not paid in time" }))?;
            }
            payments.retain(|time| time + INTERVAL > now);
            if ordered.is_none() && payments.is_empty() {
                self.0.remove(&id)?;
            }
        }
        Ok(())
    }
}

struct Events(Vec<(u64, i64)>);

impl Spout for Events {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        self.0.drain(..).try_for_each(|(order, minute)| out.at(minute * 60_000).emit((order,)).map(drop))?;
        Ok(Next::Done)
    }
}

fn main() -> Result<()> {
    let mut topology = Topology::builder("join");
    for (name, events) in [("orders", vec![(1, 0), (2, 1), (3, 30)]), ("payments", vec![(1, 4), (2, 20), (3, 40)])] {
        let spout = topology.spout(name, 1, move |_| Ok(Events(events.clone())));
        spout.emits(["order"]).watermark_lag(std::time::Duration::from_secs(5));
    }
    let join = topology.bolt("join", 2, |task| Ok(Join(task.keyed_state("open")?, task.event_timers("ends")?)));
    join.fields("orders", ["order"]).fields("payments", ["order"]).emits(["order", "outcome"]);
    topology.collect("join");
    let report = topology.build()?.run(Config::default())?;
    report.rows::<(u64, &str)>("join")?.iter().for_each(|(id, outcome)| println!("order {id}: {outcome}"));
    Ok(())
}
