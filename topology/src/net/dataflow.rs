//! The timely thread. It only routes packets, and knows when every worker has sent its last.

use std::net::TcpStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::Thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{Allocator, ProcessBuilder};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::InputHandle;
use timely::dataflow::channels::pact::DistributorPact;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

use super::link::{Link, Stream};
use super::parcel::{ByAddress, Parcel};
use crate::error::panic_message;
use crate::worker::{Event, Packet, Switchboard, spawn};
use crate::{Error, ErrorKind};

/// The way from any thread to other workers.
#[derive(Clone)]
pub(crate) struct Uplink {
    queue: Arc<Mutex<Queue>>,
    thread: Thread,
}

#[derive(Default)]
struct Queue {
    parcels: Vec<Parcel>,
    phase: Phase,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    /// The uplink is not in place yet, so a packet that arrives could not be answered.
    #[default]
    Starting,
    Open,
    Closed,
    Aborted,
}

impl Uplink {
    /// Never blocks: credits bound what waits here.
    pub fn send(&self, worker: usize, packet: Packet) {
        self.queue.lock().parcels.push(Parcel { worker, packet: Some(packet) });
        self.thread.unpark();
    }

    fn enter(&self, phase: Phase) {
        self.queue.lock().phase = phase;
        self.thread.unpark();
    }
}

pub(crate) struct Network {
    uplink: Uplink,
    links: Vec<Arc<Link>>,
}

impl Network {
    /// `sockets` has one for each other worker, and `None` in this one's place.
    pub fn start(
        board: &Arc<Switchboard>,
        sockets: Vec<Option<TcpStream>>,
        addresses: &[String],
    ) -> Result<Self, Error> {
        let links = sockets.into_iter().zip(addresses).enumerate().map(|(index, (socket, address))| {
            socket.map(|socket| Link::new(board.clone(), format!("worker {index} ({address})"), socket)).transpose()
        });
        let links: Vec<_> = links.collect::<Result<_, _>>().map_err(cannot_start)?;
        let streams = links.iter().map(|link| link.clone().map(Stream::new)).collect();
        let queue = Arc::<Mutex<Queue>>::default();
        let (own_board, own_queue) = (board.clone(), queue.clone());
        let thread = spawn("tuplewire route".to_owned(), move || {
            if let Err(error) = route(&own_board, streams, &own_queue) {
                own_board.fail(error);
            }
            own_board.report(Event::NetworkEnded);
        })?;
        let uplink = board.uplink.get_or_init(|| Uplink { queue, thread: thread.thread().clone() }).clone();
        uplink.enter(Phase::Open);
        Ok(Self { uplink, links: links.into_iter().flatten().collect() })
    }

    /// Says that this worker has sent all its packets.
    pub fn close(&self) {
        self.uplink.enter(Phase::Closed);
    }

    pub fn abort(&self, cause: &Error) {
        self.links.iter().for_each(|link| link.abort(cause));
        self.uplink.enter(Phase::Aborted);
    }

    pub fn drain(&self) {
        self.links.iter().for_each(|link| link.drain());
    }

    pub fn disconnect(&self) {
        self.links.iter().for_each(|link| link.disconnect());
    }

    pub fn bytes_sent(&self) -> u64 {
        self.links.iter().map(|link| link.bytes_sent.load(Ordering::Relaxed)).sum()
    }
}

fn cannot_start(why: std::io::Error) -> Error {
    Error::new(ErrorKind::Launch, format_args!("cannot start the network: {why}"))
}

fn route(board: &Arc<Switchboard>, streams: Vec<Option<Stream>>, queue: &Mutex<Queue>) -> Result<(), Error> {
    while queue.lock().phase == Phase::Starting {
        std::thread::park();
    }
    let hooks = Hooks::default();
    let own = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
    let (mut builders, socket_threads) =
        initialize_networking_from_sockets(own, streams, board.index, 1, hooks).map_err(cannot_start)?;
    let config = timely::worker::Config::default().idle_spin(Duration::ZERO);
    // Without a clock, a timely worker never parks.
    let mut worker = Worker::new(config, Allocator::Tcp(builders.remove(0).build()), Some(Instant::now()));
    // Timely panics on a message that it cannot parse. Its queues must not be dropped in that panic.
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| exchange(board, &mut worker, queue))) {
        board.fail(Error::new(
            ErrorKind::Damaged,
            format_args!("a message between workers makes no sense: {}", panic_message(&*panic)),
        ));
    }
    worker.installed_dataflows().into_iter().for_each(|dataflow| worker.drop_dataflow(dataflow));
    drop(worker);
    drop(socket_threads);
    Ok(())
}

fn exchange(board: &Arc<Switchboard>, worker: &mut Worker, queue: &Mutex<Queue>) {
    let mut input = InputHandle::<(), CapacityContainerBuilder<Parcel>>::new();
    let board = board.clone();
    worker.dataflow(|scope| {
        input.to_stream(scope).sink(DistributorPact(|_| ByAddress), "deliver", move |(arrived, _)| {
            arrived.for_each(|_, parcel| parcel.packet.take().into_iter().for_each(|packet| board.deliver(packet)));
        });
    });
    let (mut input, mut parcels) = (Some(input), Vec::new());
    while worker.has_dataflows() {
        let phase = {
            let mut queue = queue.lock();
            std::mem::swap(&mut queue.parcels, &mut parcels);
            queue.phase
        };
        let mut is_busy = !parcels.is_empty();
        for mut parcel in parcels.drain(..) {
            input.iter_mut().for_each(|input| input.send_batch(&mut parcel));
        }
        match phase {
            Phase::Starting | Phase::Open => {}
            Phase::Closed => is_busy |= input.take().is_some(),
            Phase::Aborted => return,
        }
        worker.step_or_park(is_busy.then_some(Duration::ZERO));
    }
}
