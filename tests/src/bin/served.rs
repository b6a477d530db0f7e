//! Our components for Storm's `ShellBolt` and `ShellSpout`. The first argument names one, or a topology of children.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};

use tuplewire::multilang::{ShellBolt, serve_bolt, serve_spout};
use tuplewire::topology::*;
use tuplewire::{Codec, Settings};
use tuplewire_tests::{bolt, spout};

/// Emits each line of a file, tracked, with its number. It counts the acks on the stream `acked`.
struct Lines {
    lines: Vec<String>,
    next: usize,
    acked: usize,
}

impl Spout for Lines {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        match self.lines.get(self.next) {
            Some(line) => out.emit_tracked(self.next as u64, (self.next, line))?,
            None if self.acked == self.next => return Ok(out.emit_on("acked", (self.acked,)).map(|_| Next::Done)?),
            None => return Ok(Next::Done),
        };
        self.next += 1;
        Ok(Next::More)
    }

    fn ack(&mut self, _: u64) -> Result<()> {
        self.acked += 1;
        Ok(())
    }
}

/// The first one to get line 100 is killed between two of its words.
fn split(marker: String) -> Result<impl Bolt> {
    bolt(move |input, out| {
        let (number, line) = input.row::<(u32, &str)>()?;
        println!("a stray line");
        for (position, word) in line.split_ascii_whitespace().enumerate() {
            out.emit((word, (number, position)))?;
            if number == 100 && std::fs::File::create_new(&marker).is_ok() {
                std::process::Command::new("kill").args(["-9", &std::process::id().to_string()]).status()?;
            }
        }
        Ok(())
    })
}

/// Holds its inputs until a tick. A word counts once for each place, however often that is replayed.
#[derive(Default)]
struct Count {
    places: BTreeMap<String, std::collections::BTreeSet<(u32, usize)>>,
    held: BTreeMap<String, Vec<Held>>,
}

impl Bolt for Count {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        self.places.entry(input.get("word")?).or_default().insert(input.get("place")?);
        self.held.entry(input.get("word")?).or_default().push(out.hold());
        Ok(())
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        for (word, held) in std::mem::take(&mut self.held) {
            out.anchored(&held).on("totals").emit((&word, self.places[&word].len()))?;
            held.into_iter().for_each(Held::ack);
        }
        Ok(())
    }
}

#[derive(Codec)]
struct Order<'a> {
    item: &'a str,
    count: u8,
}

/// Does what the first value of its input says.
struct Obedient {
    task: Task,
    replies: (Sender<Held>, Receiver<Held>),
}

impl Bolt for Obedient {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        match input.get("order")? {
            "typed" => {
                let Order { item, count } = input.get("value")?;
                out.emit(((item, count, input.source_component(), input.value("value")?.type_name()),))?;
            }
            "task" => {
                let Self { task, .. } = self;
                out.emit(((task.component(), task.index(), task.count(), task.settings().get::<u8>("my.limit")?),))?;
            }
            "direct" => _ = out.emit_direct("aimed", self.task.tasks_of("after").ok_or("no tasks")?[1], (1,))?,
            "receivers" => {
                let receivers = out.emit((0,))?.to_vec();
                out.emit((receivers == self.task.tasks_of("after").ok_or("no tasks")?[..1],))?;
            }
            "later" => {
                let (held, replies, waker) = (out.hold(), self.replies.0.clone(), self.task.waker());
                std::thread::spawn(move || replies.send(held).map(|()| waker.wake()));
            }
            "hold and fail" => return self.replies.0.send(out.hold()).map_or(Ok(()), |()| Err("it fails".into())),
            "drop" => drop(out.hold()),
            "print" => (0..3000).for_each(|number| eprintln!("{number:100}")),
            "abort" => out.abort("it gives up")?,
            order => panic!("it does not know {order}"),
        }
        Ok(())
    }

    fn woken(&mut self, out: &mut Collector) -> Result<()> {
        for held in self.replies.1.try_iter() {
            out.anchored([&held]).emit(("reply",))?;
            held.ack();
        }
        Ok(())
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        self.woken(out)
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        print!("finished, draining: {}", out.is_draining());
        Ok(())
    }
}

/// An endless topology in processes, whose child tells its process ID and then takes its time.
fn host(puppet: String, order: &'static str, config: Config) -> Result<()> {
    let mut topology = Topology::builder("host");
    topology
        .spout("orders", 1, move |_| spout(move |out| Ok(out.emit((order,)).map(|_| Next::Idle)?)))
        .emits(["order"]);
    topology
        .bolt("child", 1, move |task| ShellBolt::spawn(task, [&puppet]))
        .shuffle("orders")
        .emits_on("heard", ["pid"]);
    let print = |mut is_first: bool| {
        bolt(move |input, _| {
            if std::mem::take(&mut is_first) {
                println!("child {}", input.get::<i64>("pid")?);
            }
            Ok(())
        })
    };
    topology.bolt("print", 1, move |_| print(true)).shuffle(("child", "heard"));
    let report = topology.build()?.run(config)?;
    println!("lost {}", report.components()["orders"].emitted - report.components()["print"].executed);
    Ok(())
}

fn main() -> Result<()> {
    let (settings, arguments) = Settings::from_process()?;
    let (config, argument) = (Config::default().settings(settings)?, arguments.get(1).cloned().unwrap_or_default());
    match &*arguments[0] {
        "lines" => serve_spout(config, |_| {
            let lines = std::fs::read_to_string(argument)?.lines().map(str::to_owned).collect();
            Ok(Replay::default().around(Lines { lines, next: 0, acked: 0 }))
        }),
        "split" => serve_bolt(config, |_| split(argument)),
        "count" => serve_bolt(config, |_| Ok(Count::default())),
        "obedient" => serve_bolt(config, |task| Ok(Obedient { task: task.clone(), replies: channel() })),
        "stateful" => serve_bolt(config, |task| {
            task.keyed_state::<u8, u8>("totals").map(|_| Count::default()).map_err(Into::into)
        }),
        "host" => host(argument, "pid\nack", config),
        "hanging-host" => host(argument, "pid\nhang", config),
        other => Err(format!("there is no component {other}").into()),
    }
}
