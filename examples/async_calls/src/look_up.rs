//! A bolt that hands each input to tokio, and is woken when the reply is there.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::task::Waker;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tuplewire::topology::{Bolt, Collector, Held, Result, Task, Tuple};

const CALL_TIMEOUT: Duration = Duration::from_millis(500);

struct Reply {
    input: Held,
    user: u64,
    name: Option<String>,
}

pub struct LookUp<F> {
    service: fn(u64) -> F,
    runtime: Runtime,
    waker: Waker,
    sender: Sender<Reply>,
    replies: Receiver<Reply>,
    open_calls: usize,
}

impl<F> LookUp<F> {
    pub fn open(task: &Task, service: fn(u64) -> F) -> Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_time().build()?;
        let (sender, replies) = channel();
        Ok(Self { service, runtime, waker: task.waker(), sender, replies, open_calls: 0 })
    }

    fn handle(&mut self, Reply { input, user, name }: Reply, out: &mut Collector) -> Result<()> {
        self.open_calls -= 1;
        match name {
            Some(name) => {
                out.anchored([&input]).emit((user, name))?;
                input.ack();
            }
            None => input.fail(format_args!("no answer in {CALL_TIMEOUT:?}")),
        }
        Ok(())
    }
}

impl<F: Future<Output = String> + Send + 'static> Bolt for LookUp<F> {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        let user = input.get("user")?;
        let input = out.hold();
        let sender = self.sender.clone();
        let waker = self.waker.clone();
        let call = (self.service)(user);
        self.open_calls += 1;
        self.runtime.spawn(async move {
            let name = tokio::time::timeout(CALL_TIMEOUT, call).await.ok();
            // It fails only if the topology has stopped.
            let _ = sender.send(Reply { input, user, name });
            waker.wake();
        });
        Ok(())
    }

    fn woken(&mut self, out: &mut Collector) -> Result<()> {
        while let Ok(reply) = self.replies.try_recv() {
            self.handle(reply, out)?;
        }
        Ok(())
    }

    /// The input can end before the calls for untracked tuples do.
    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        while self.open_calls > 0 {
            self.handle(self.replies.recv()?, out)?;
        }
        Ok(())
    }
}
