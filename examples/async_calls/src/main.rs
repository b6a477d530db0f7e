//! Calls a slow service through tokio for each tuple, a hundred calls at a time and each with a timeout.
//!
//! A call that fails is replayed, and after three attempts its tuple is parked on a dead-letter stream.
//!
//! `cargo run -p async_calls`

mod look_up;

use std::ops::Range;
use std::time::Duration;

use tuplewire::topology::{Config, Next, Replay, Result, Spout, SpoutCollector, Topology};

use crate::look_up::LookUp;

const CALLS_AT_A_TIME: usize = 100;

/// Stands for a client of some service, which takes 50 ms and never answers for one user.
async fn name_service(user: u64) -> String {
    tokio::time::sleep(if user == 13 { Duration::from_secs(3600) } else { Duration::from_millis(50) }).await;
    format!("user-{user}")
}

struct Users(Range<u64>);

impl Spout for Users {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let Some(user) = self.0.next() else { return Ok(Next::Done) };
        out.emit_tracked(user, (user,))?;
        Ok(Next::More)
    }
}

fn main() -> Result<()> {
    let mut topology = Topology::builder("async-calls");
    topology
        .spout("users", 1, |_| Ok(Replay::default().give_up_after(3, "dead").around(Users(0..1000))))
        .emits(["user"])
        .emits_on("dead", ["user", "cause"]);
    topology
        .bolt("look up", 1, |task| LookUp::open(task, name_service))
        .shuffle("users")
        .max_held(CALLS_AT_A_TIME)
        .emits(["user", "name"]);
    topology.collect("look up").collect(("users", "dead"));
    let report = topology.build()?.run(Config::default().workers(2))?;

    println!("{} names", report.tuples("look up")?.len());
    for (user, cause) in report.rows::<(u64, &str)>(("users", "dead"))? {
        println!("parked user {user}, because {cause}");
    }
    eprintln!("{report}");
    Ok(())
}
