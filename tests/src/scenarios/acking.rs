use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, SystemTime};

use tuplewire::topology::{Config, Held, Next, Report, Result, Spout, SpoutCollector, Topology, TopologyBuilder};

use super::Run;
use crate::{bolt, sorted};

/// Emits `(root, attempt)` until each of its roots is acked, and logs every outcome.
struct Insistent {
    unsent: VecDeque<u64>,
    /// Each attempt's number is unique in the topology, so an outcome on another task is not found here.
    open: BTreeMap<u64, u64>,
    attempts: u64,
    outcomes: Vec<(u64, u64, bool, SystemTime)>,
    cap: usize,
}

impl Insistent {
    fn settle(&mut self, attempt: u64, is_acked: bool) -> Result<()> {
        let root = self.open.remove(&attempt).ok_or("an outcome for a tuple that is not open here")?;
        self.outcomes.push((root, attempt, is_acked, SystemTime::now()));
        self.unsent.extend((!is_acked).then_some(root));
        Ok(())
    }
}

impl Spout for Insistent {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        self.outcomes.drain(..).try_for_each(|outcome| out.emit_on("outcomes", outcome).map(drop))?;
        let Some(root) = self.unsent.pop_front() else { return Ok(Next::Done) };
        self.attempts += 1;
        self.open.insert(self.attempts, root);
        assert!(self.open.len() <= self.cap, "the spout was asked for more than its cap");
        out.emit_tracked(self.attempts, (root, self.attempts))?;
        Ok(Next::More)
    }

    fn ack(&mut self, attempt: u64) -> Result<()> {
        self.settle(attempt, true)
    }

    fn fail(&mut self, attempt: u64) -> Result<()> {
        self.settle(attempt, false)
    }

    fn finish(&mut self) -> Result<()> {
        if self.open.is_empty() && self.unsent.is_empty() {
            Ok(())
        } else {
            Err("the run ended before its replays".into())
        }
    }
}

fn with_roots(count: u64, cap: usize) -> TopologyBuilder {
    let mut topology = Topology::builder("acking");
    let roots = topology.spout("roots", 2, move |task| {
        let (index, outcomes) = (task.index() as u64, Vec::new());
        Ok(Insistent {
            unsent: (index..count).step_by(2).collect(),
            open: BTreeMap::new(),
            attempts: index << 32,
            outcomes,
            cap,
        })
    });
    roots.emits(["root", "attempt"]).emits_on("outcomes", ["root", "attempt", "acked", "time"]);
    topology.collect(("roots", "outcomes"));
    topology
}

/// Asserts one outcome for each emit and one ack for each root. Returns the time of each acked attempt.
fn acked_attempts(report: &Report, roots: u64) -> BTreeMap<u64, SystemTime> {
    let outcomes = report.rows::<(u64, u64, bool, SystemTime)>(("roots", "outcomes")).unwrap();
    let counters = &report.components()["roots"];
    assert_eq!(
        [counters.emitted, 2 * (counters.acked + counters.failed + counters.timed_out)],
        [2 * outcomes.len() as u64; 2]
    );
    let acked = outcomes.iter().filter(|outcome| outcome.2);
    assert_eq!(sorted(acked.clone().map(|outcome| outcome.0)), Vec::from_iter(0..roots));
    acked.map(|outcome| (outcome.1, outcome.3)).collect()
}

pub fn replays(run: Run) {
    let mut topology = with_roots(400, usize::MAX);
    let fan = || {
        bolt(|input, out| (0..3u8).try_for_each(|leaf| Ok(out.emit((input.get::<u64>("attempt")?, leaf)).map(drop)?)))
    };
    let unreliable = |seed: usize| {
        let (mut random, mut never_acked) = (fastrand::Rng::with_seed(seed as u64), Vec::new());
        bolt(move |input, out| {
            match random.u8(0..100) {
                0..10 => return Err("bad luck".into()),
                10 => never_acked.push(out.hold()),
                _ => drop(out.emit((input.get::<u64>("attempt")?, SystemTime::now()))?),
            }
            Ok(())
        })
    };
    topology.bolt("fan", 3, move |_| fan()).shuffle("roots").emits(["attempt", "leaf"]);
    topology
        .bolt("leaf", 3, move |task| unreliable(task.index()))
        .fields("fan", ["attempt", "leaf"])
        .emits(["attempt", "time"]);
    topology.collect("leaf");
    let report =
        run(&topology.build().unwrap(), Config::default().workers(3).message_timeout(Duration::from_secs(1))).unwrap();
    let leaves = report.rows::<(u64, SystemTime)>("leaf").unwrap();
    for (attempt, acked) in acked_attempts(&report, 400) {
        assert_eq!(
            leaves.iter().filter(|leaf| leaf.0 == attempt && leaf.1 <= acked).count(),
            3,
            "acked before its tree was done"
        );
    }
    let (roots, leaf) = (&report.components()["roots"], &report.components()["leaf"]);
    assert!(roots.failed > 40 && roots.timed_out > 0 && leaf.first_error.as_deref() == Some("bad luck"), "{report}");
}

/// The work takes longer than the timeout, so tuples that were all queued at once would expire.
/// The fast bolts before the slow one must not queue them either.
pub fn slow_bolt(run: Run) {
    let mut topology = with_roots(500, usize::MAX);
    let work = || {
        bolt(|_, _| {
            std::thread::sleep(Duration::from_millis(10));
            Ok(())
        })
    };
    for (name, input) in [("parse", "roots"), ("enrich", "parse")] {
        topology.bolt(name, 1, |_| bolt(|_, out| Ok(out.emit(()).map(drop)?))).shuffle(input).emits([""; 0]);
    }
    topology.bolt("slow", 1, move |_| work()).shuffle("enrich");
    let report =
        run(&topology.build().unwrap(), Config::default().workers(2).message_timeout(Duration::from_secs(4))).unwrap();
    acked_attempts(&report, 500);
    assert_eq!(report.components()["roots"].timed_out, 0);
}

pub fn timeouts_off(run: Run) {
    let mut topology = with_roots(200, 3);
    let picky = || {
        bolt(
            |input, _| {
                if (input.get::<u64>("attempt")? as u32).is_multiple_of(5) { Err("not now".into()) } else { Ok(()) }
            },
        )
    };
    topology.bolt("picky", 2, move |_| picky()).all("roots");
    let report =
        run(&topology.build().unwrap(), Config::default().workers(2).message_timeout(None).max_pending(3)).unwrap();
    acked_attempts(&report, 200);
    assert_eq!((report.components()["roots"].failed, report.components()["roots"].timed_out), (48, 0));
}

/// Each root comes twice, and the four tuples of two roots are joined. The first result fails downstream.
pub fn joins(run: Run) {
    let mut topology = with_roots(20, usize::MAX);
    let twice =
        || bolt(|input, out| (0..2).try_for_each(|_| Ok(out.emit((input.get::<u64>("root")? / 2,)).map(drop)?)));
    let join = || {
        let mut waiting = BTreeMap::<u64, Vec<Held>>::new();
        bolt(move |input, out| {
            let pair = input.get("pair")?;
            let held = waiting.entry(pair).or_default();
            held.push(out.hold());
            if held.len() == 4 {
                out.anchored(&*held).emit((pair,))?;
                held.drain(..).for_each(Held::ack);
            }
            Ok(())
        })
    };
    let fail_once = || {
        let mut is_first = true;
        bolt(move |_, _| if std::mem::take(&mut is_first) { Err("once".into()) } else { Ok(()) })
    };
    topology.bolt("twice", 2, move |_| twice()).shuffle("roots").emits(["pair"]);
    topology.bolt("join", 2, move |_| join()).fields("twice", ["pair"]).emits(["pair"]);
    topology.bolt("last", 1, move |_| fail_once()).global("join");
    let report = run(&topology.build().unwrap(), Config::default().workers(2).message_timeout(None)).unwrap();
    acked_attempts(&report, 20);
    assert_eq!((report.components()["roots"].failed, report.components()["last"].executed), (2, 11));
}
