//! Our components as children of Storm's tasks.

mod connection;
mod stdio;
mod storm;

use tuplewire_topology::internal::{GuestBolt, GuestInput, GuestSpout};
use tuplewire_topology::{Bolt, Config, Result, Spout, Task};

use self::connection::{Connection, Event};
use self::storm::Role;
use crate::protocol::{FromHost, HEARTBEAT_STREAM, Input, JsonValues, TICK_STREAM, UntypedJson, parse};

/// Runs a bolt as the child of a `ShellBolt` in Storm. It returns when Storm ends the child.
///
/// Call it in `main` before anything is printed. From then on, standard output and standard error go to Storm's log. The
/// `config` gives the registry and any settings beside Storm's.
///
/// ```no_run
/// # use tuplewire_multilang::serve_bolt;
/// # use tuplewire_topology::{Bolt, Collector, Config, Result, Tuple};
/// struct Split;
///
/// impl Bolt for Split {
///     fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
///         for word in input.get::<&str>("line")?.split_whitespace() {
///             out.emit((word,))?;
///         }
///         Ok(())
///     }
/// }
///
/// fn main() -> Result<()> {
///     serve_bolt(Config::default(), |_| Ok(Split))
/// }
/// ```
///
/// # Errors
/// If standard input does not speak the protocol, or the bolt needs what Storm cannot give: checkpoints, keyed state or
/// timers. Or with whatever would stop a topology of ours. Storm is told of the error too.
pub fn serve_bolt<B: Bolt>(config: Config, open: impl FnOnce(&Task) -> Result<B>) -> Result<()> {
    Connection::serve(config, Role::Bolt, |connection| {
        let mut bolt = GuestBolt::open(&connection.guest, open)?;
        loop {
            match connection.next_event()? {
                Event::Message(message) => match FromHost::of(parse(&message, connection.limits())?.root())? {
                    FromHost::Input(input) => take_input(&input, &mut bolt, connection)?,
                    _ => return Err("Storm runs this program as a spout, and it serves a bolt".into()),
                },
                Event::Woken => bolt.woken()?,
                Event::End => return Ok(bolt.finish()?),
            }
        }
    })
}

fn take_input(input: &Input<'_>, bolt: &mut GuestBolt<'_, impl Bolt>, connection: &Connection) -> Result<()> {
    let storm = &connection.storm;
    if input.task == -1 && input.stream == HEARTBEAT_STREAM {
        storm.sync();
        return Ok(());
    }
    let root = storm.open(&input.id);
    let outcome = match connection.task_numbered(input.task) {
        _ if input.stream == TICK_STREAM => Ok(bolt.tick()?),
        None => Err(format!("there is no task {}, from which `{}` has a tuple", input.task, input.stream)),
        Some(source) => bolt.execute(GuestInput {
            root,
            source,
            stream: &input.stream,
            values: JsonValues(input.values, &[]),
            untyped: input.values.items().map(|value| Box::new(UntypedJson::of(value)) as _).collect(),
        })?,
    };
    storm.close(root, outcome);
    Ok(())
}

/// Runs a spout as the child of a `ShellSpout` in Storm. It is like [`serve_bolt`].
///
/// ```no_run
/// # use tuplewire_multilang::serve_spout;
/// # use tuplewire_topology::{Config, FileSpout, Result};
/// fn main() -> Result<()> {
///     serve_spout(Config::default(), |task| FileSpout::open(task, ["input.txt"]))
/// }
/// ```
///
/// # Errors
/// As [`serve_bolt`]. A spout cannot have positions.
pub fn serve_spout<S: Spout>(config: Config, open: impl FnOnce(&Task) -> Result<S>) -> Result<()> {
    Connection::serve(config, Role::Spout, |connection| {
        let mut spout = GuestSpout::open(&connection.guest, open)?;
        let number =
            |id: &str| id.parse().map_err(|_| format!("Storm names the tuple {id:?}, which was never emitted"));
        loop {
            let message = match connection.next_event()? {
                Event::Message(message) => message,
                Event::Woken => continue,
                Event::End => return Ok(spout.finish()?),
            };
            match FromHost::of(parse(&message, connection.limits())?.root())? {
                FromHost::Next => spout.ask()?,
                FromHost::Ack(id) => spout.settle(number(&id)?, true)?,
                FromHost::Fail(id) => spout.settle(number(&id)?, false)?,
                FromHost::Switch => {}
                FromHost::Input(_) => return Err("Storm runs this program as a bolt, and it serves a spout".into()),
            }
            connection.storm.sync();
        }
    })
}
