//! Keyed state, positions and checkpoints, with workers as threads.

mod directory;
mod epochs;
mod evolution;
mod files;
mod keys;
mod model;

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tuplewire::topology::{Bolt, Collector, Config, KeyedState, Next, Report, Result, Spout, Task, Topology, Tuple};
use tuplewire::{Codec, DecodeOwned, Registry, RegistryBuilder};
use tuplewire_tests::spout;

const OFTEN: Duration = Duration::from_millis(3);

/// Only the last epoch ends.
const NEVER: Duration = Duration::from_secs(3600);

/// The linked types are several versions of the same ones.
fn plain() -> Config {
    Config::default().registry(Registry::builder().build().unwrap())
}

fn config(directory: impl AsRef<Path>, interval: Duration) -> Config {
    plain().checkpoints(directory.as_ref(), interval)
}

/// Emits each number below `end` once, over all runs, from five partitions.
fn numbers(task: &Task, end: u64) -> Result<impl Spout + use<>> {
    let mut positions = task.positions::<u64>("next")?;
    let own = (0..5u64).skip(task.index()).step_by(task.count());
    let mut own = own.map(|first| Ok((first, positions.claim(first.to_string())?))).collect::<Result<Vec<_>>>()?;
    spout(move |out| {
        let each = own.iter_mut().map(|(first, position)| (position.get().unwrap_or(*first), position));
        let Some((number, position)) = each.min_by_key(|(number, _)| *number).filter(|(number, _)| *number < end)
        else {
            return Ok(Next::Done);
        };
        out.emit((number,))?;
        position.set(number + 5);
        Ok(Next::More)
    })
}

/// Sets or removes keys, and emits all entries at the end.
struct Store<K, V>(KeyedState<K, V>);

impl<K: DecodeOwned + Hash + Eq, V: DecodeOwned> Bolt for Store<K, V> {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        match input.row::<(K, Option<V>)>()? {
            (key, Some(value)) => self.0.insert(key, value)?,
            (key, None) => self.0.remove(&key)?,
        };
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        self.0.iter().try_for_each(|entry| Ok(out.emit(entry).map(drop)?))
    }
}

trait Item: DecodeOwned + Codec + Clone + Send + Sync + 'static {}
impl<T: DecodeOwned + Clone + Send + Sync + 'static> Item for T {}

/// One run of a [`Store`], whose spout keeps no position.
fn store<K: Item + Hash + Eq, V: Item>(config: Config, tasks: usize, changes: Vec<(K, Option<V>)>) -> Result<Report> {
    let mut topology = Topology::builder("store");
    let open = move |mut changes: std::vec::IntoIter<_>| {
        spout(move |out| Ok(changes.next().map_or(Ok(Next::Done), |change| out.emit(change).map(|_| Next::More))?))
    };
    topology.spout("changes", 1, move |_| open(changes.clone().into_iter())).emits(["key", "value"]);
    let bolt = topology.bolt("store", tasks, |task| Ok(Store::<K, V>(task.keyed_state("entries")?)));
    bolt.fields("changes", ["key"]).emits(["key", "value"]);
    topology.collect("store");
    Ok(topology.build()?.run_local(config)?)
}

fn entries<K: Item + Ord, V: Item>(report: Result<Report>) -> Vec<(K, V)> {
    let mut rows = report.unwrap().rows::<(K, V)>("store").unwrap();
    rows.sort_by(|(one, _), (other, _)| one.cmp(other));
    rows
}

fn with(registry: RegistryBuilder, directory: impl AsRef<Path>) -> Config {
    config(directory, NEVER).registry(registry.build().unwrap())
}

/// All files below a directory, in order.
fn files(directory: &Path) -> Vec<PathBuf> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    tuplewire_tests::sorted(paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }))
}
