//! Programs with a mistake or a hazard in them, whose warnings and errors the tests read. It takes tuplewire's flags.

use std::io::BufRead;
use std::time::Duration;

use tuplewire::Settings;
use tuplewire::topology::{Config, Next, Replay, Result, Task, Topology, TopologyBuilder, is_worker};
use tuplewire_tests::{Window, bolt, spout, tracked};

fn declare(name: &str, settings: &Settings, topology: &mut TopologyBuilder) -> Result<()> {
    let endless = || spout(|out| Ok(out.emit((1,)).map(|_| Next::Idle)?));
    match name {
        "window" => {
            topology.spout("source", 1, |_| tracked(0..100)).emits(["number"]);
            topology.bolt("window", 1, |_| Ok(Window::default())).shuffle("source").emits(["count"]);
        }
        "held-for-timer" => {
            topology.spout("source", 1, |_| tracked(0..1)).emits(["number"]).watermark_lag(Duration::ZERO);
            let open = |task: &Task| {
                let mut timers = task.event_timers::<i32>("timers")?;
                bolt(move |_, out| {
                    out.hold().ack();
                    Ok(timers.cancel(&0, 1000).map(drop)?)
                })
            };
            topology.bolt("waiting", 1, open).global("source");
        }
        "failing" => {
            let replay = Replay::default().back_off(Duration::ZERO, Duration::ZERO).give_up_after(500, "dead");
            let source = topology.spout("source", 1, move |_| Ok(replay.clone().around(tracked(0..2)?)));
            source.emits(["number"]).emits_on("dead", ["number", "cause"]);
            topology.bolt("wrong", 2, |_| bolt(|input, _| Ok(input.get::<&str>(0).map(drop)?))).shuffle("source");
        }
        "dropping" => {
            topology.spout_of("source", [(1,), (2,)]).emits(["number"]);
            let dropping = || {
                bolt(|_, out| {
                    drop(out.hold());
                    Ok(())
                })
            };
            topology.bolt("dropping", 1, move |_| dropping()).shuffle("source");
        }
        "keys" => {
            topology.spout_of("long", [(1u64,)]).emits(["id"]);
            topology.spout_of("short", [(1u32,)]).emits(["id"]);
            topology.spout_of("signed", [(1i64,)]).emits(["id"]);
            topology.spout_of("optional", [(Some(1u64),)]).emits(["id"]);
            for other in ["short", "signed", "optional"] {
                let join = topology.bolt(format!("with {other}"), 4, |_| bolt(|_, _| Ok(())));
                join.fields("long", ["id"]).fields(other, ["id"]);
            }
        }
        "stuck" => {
            topology.spout("source", 1, move |_| endless()).emits(["number"]);
            let stuck = || {
                bolt(|_, _| {
                    println!("flowing in {}", std::process::id());
                    loop {
                        std::thread::park();
                    }
                })
            };
            topology.bolt("stuck", 1, move |_| stuck()).shuffle("source");
        }
        "stdin" => {
            let lines = std::io::stdin().lock().lines().collect::<Result<Vec<_>, _>>()?;
            topology.spout_of("lines", lines.into_iter().map(|line| (line,))).emits(["line"]);
        }
        "uneven" => _ = topology.spout("source", 1 + usize::from(is_worker()), |_| tracked(0..1)).emits(["number"]),
        "slow-set-up" if is_worker() => {
            println!("setting up {}", std::process::id());
            std::thread::sleep(Duration::MAX);
        }
        "slow-set-up" | "settings" => {
            let tasks = settings.get("tasks")?.unwrap_or(1);
            topology.spout("source", 1, move |_| endless()).emits(["number"]);
            let announce = topology.bolt("announce", tasks, |task| {
                println!(
                    "task {} of {} in {}",
                    task.index(),
                    task.settings().get::<u32>("tasks")?.unwrap_or(1),
                    std::process::id()
                );
                bolt(|_, _| Ok(()))
            });
            announce.shuffle("source");
        }
        "huge" => {
            let source = |mut size: usize| {
                spout(move |out| Ok(out.emit((vec![1u8; std::mem::take(&mut size)],)).map(|_| Next::Idle)?))
            };
            topology.spout("source", 1, move |_| source(40 << 20)).emits(["bytes"]);
            let announce = || {
                bolt(|input, _| {
                    if !input.get::<&[u8]>(0)?.is_empty() {
                        println!("flowing in {}", std::process::id());
                    }
                    Ok(())
                })
            };
            topology.bolt("announce", 1, move |_| announce()).shuffle("source");
        }
        _ => return Err("there is no such mishap".into()),
    }
    Ok(())
}

fn main() -> Result<()> {
    let (settings, arguments) = Settings::from_process()?;
    let mut topology = Topology::builder("mishap");
    declare(&arguments[0], &settings, &mut topology)?;
    let report = topology.build()?.run(Config::default().workers(2).settings(settings)?)?;
    let failed: u64 = report.components().values().map(|counters| counters.failed).sum();
    println!("drained {}, failed {failed}", report.was_drained());
    Ok(())
}
