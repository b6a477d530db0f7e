//! Work that another thread does for a bolt.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::Waker;

use tuplewire::topology::{Bolt, Collector, Config, Held, Next, Result, Timers, Topology, Tuple};
use tuplewire_tests::{PATIENCE, assert_mentions, eventually, sorted, tracked};

use crate::building::with_source;

type Call = (Held, u64);

struct Delegates {
    calls: Sender<(Call, Sender<Call>, Waker)>,
    waker: Waker,
    replies: (Sender<Call>, Receiver<Call>),
}

impl Bolt for Delegates {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        self.calls.send(((out.hold(), input.get(0)?), self.replies.0.clone(), self.waker.clone())).unwrap();
        Ok(())
    }

    fn woken(&mut self, out: &mut Collector) -> Result<()> {
        for (held, number) in self.replies.1.try_iter() {
            out.anchored([&held]).emit((number,))?;
            held.ack();
        }
        Ok(())
    }
}

#[test]
fn a_bolt_gets_no_more_than_max_held_inputs_and_is_woken_for_each_reply() {
    for config in [Config::default().workers(2), Config::default().threads(1)] {
        let (mut topology, (calls, service)) = (Topology::builder("async"), channel());
        topology.spout("source", 1, |_| tracked(0..500)).emits(["number"]);
        let delegates = topology.bolt("delegates", 1, move |task| {
            Ok(Box::new(Delegates { calls: calls.clone(), waker: task.waker(), replies: channel() }))
        });
        delegates.shuffle("source").max_held(10).emits(["number"]);
        topology.collect("delegates");
        let running = topology.build().unwrap().start_local(config.message_timeout(None)).unwrap();
        eventually("a queue", || (running.report().components()["delegates"].queued > 0).then_some(()));
        for _ in 0..50 {
            let open: Vec<_> = (0..10).map(|_| service.recv_timeout(PATIENCE).unwrap()).collect();
            assert!(service.try_recv().is_err(), "an eleventh input");
            for (call, replies, waker) in open {
                replies.send(call).unwrap();
                waker.wake();
            }
        }
        let report = running.wait().unwrap();
        assert_eq!(
            sorted(report.rows::<(u64,)>("delegates").unwrap()),
            Vec::from_iter((0..500).map(|number| (number,)))
        );
        assert_eq!(report.components()["source"].acked, 500);
    }
}

#[test]
fn an_ack_on_another_thread_lets_the_next_input_in() {
    let (mut topology, held) = (Topology::builder("acks"), Arc::new(Mutex::new(None)));
    let bolts = held.clone();
    topology.spout_of("source", (0..20).map(|number| (number,))).emits(["number"]);
    let hand_over = |held: Arc<Mutex<Option<Held>>>| {
        tuplewire_tests::bolt(move |_, out| {
            held.lock().unwrap().replace(out.hold()).map_or(Ok(()), |_| Err("two".into()))
        })
    };
    topology.bolt("holds", 1, move |_| hand_over(bolts.clone())).shuffle("source").max_held(1);
    let running = topology.build().unwrap().start_local(Config::default()).unwrap();
    for _ in 0..20 {
        eventually("an input", || held.lock().unwrap().take()).ack();
    }
    assert_eq!(running.wait().unwrap().components()["holds"].failed, 0);
}

#[test]
fn a_limit_of_no_inputs_is_refused() {
    let mut topology = with_source();
    topology.bolt("never", 1, |_| tuplewire_tests::relay()).shuffle("source").max_held(0);
    assert_mentions(topology.build().unwrap_err(), ["`max_held` of `never` must be at least 1"]);
}

/// Its timer emits until it is told to stop, and so waits for credit in a turn that has nothing else to do.
struct Flooding {
    timers: Timers<()>,
    has_to_stop: Arc<AtomicBool>,
    was_woken: Arc<AtomicBool>,
}

impl Bolt for Flooding {
    fn execute(&mut self, _: &Tuple, _: &mut Collector) -> Result<()> {
        Ok(self.timers.set((), 0)?)
    }

    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        self.timers.next_due(out)?;
        while !self.has_to_stop.load(SeqCst) {
            // Each fills a batch.
            out.emit((vec![0u8; 100_000],))?;
        }
        Ok(())
    }

    fn woken(&mut self, _: &mut Collector) -> Result<()> {
        self.was_woken.store(true, SeqCst);
        Ok(())
    }
}

#[test]
fn a_wake_during_a_wait_for_credit_is_not_lost() {
    let [has_to_stop, was_woken] = [(); 2].map(|()| Arc::<AtomicBool>::default());
    let (wakers, waker) = channel();
    let (permits, gate) = channel::<()>();
    let gate = Arc::new(Mutex::new(gate));
    let mut topology = Topology::builder("wake");
    let once = |mut is_first: bool| {
        tuplewire_tests::spout(move |out| {
            if std::mem::take(&mut is_first) {
                out.emit(())?;
            }
            Ok(Next::Idle)
        })
    };
    topology.spout("source", 1, move |_| once(true)).emits([""; 0]);
    let flags = (has_to_stop.clone(), was_woken.clone());
    let flooding = topology.bolt("flooding", 1, move |task| {
        wakers.send(task.waker())?;
        let (has_to_stop, was_woken) = flags.clone();
        Ok(Flooding { timers: task.processing_timers("timers")?, has_to_stop, was_woken })
    });
    flooding.global("source").emits(["ballast"]);
    let gated = |gate: Arc<Mutex<Receiver<()>>>| {
        tuplewire_tests::bolt(move |_, _| {
            let _ = gate.lock().unwrap().recv();
            Ok(())
        })
    };
    topology.bolt("gated", 1, move |_| gated(gate.clone())).shuffle("flooding");
    let running = topology.build().unwrap().start_local(Config::default().threads(3)).unwrap();
    let blocked = || running.report().load()["flooding"].blocked;
    eventually("the wait", || (!blocked().is_zero()).then_some(()));
    has_to_stop.store(true, SeqCst);
    waker.recv().unwrap().wake();
    let before = blocked();
    eventually("more of the wait", || (blocked() > before).then_some(()));
    // Two credits end the wait. A third would give the task another turn by itself.
    for _ in 0..2 {
        permits.send(()).unwrap();
    }
    eventually("the call of `woken`", || was_woken.load(SeqCst).then_some(()));
}
