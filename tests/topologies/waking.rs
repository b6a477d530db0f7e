//! Work that another thread does for a bolt.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::Waker;

use tuplewire::topology::{Bolt, Collector, Config, Held, Result, Topology, Tuple};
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
