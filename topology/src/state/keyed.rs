//! The map that a bolt keeps its state in.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;

use tuplewire_core::Codec;

use super::cell::Owner;
use super::placement::Placement;
use super::table::{Lookup, Table};
use crate::Error;

/// A map that is saved in [checkpoints](crate::Config::checkpoints), from
/// [`Task::keyed_state`](crate::Task::keyed_state). Each task has the keys that the bolt's grouping sends to it.
///
/// Every method that is given a key fails if the key belongs to another task.
///
/// Keep it in a field of the bolt, with no `Box`, `Vec` or `Rc` between: anywhere else, the methods that lend `&mut V`
/// panic. A checkpoint writes only the values that were inserted or lent as `&mut V`, so do not change one through a
/// `Cell` in it.
///
/// ```
/// # use tuplewire_topology::*;
/// struct Count {
///     totals: KeyedState<String, u64>,
/// }
///
/// impl Bolt for Count {
///     fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
///         let total = self.totals.entry(input.get("word")?)?.or_default();
///         *total += 1;
///         out.emit((*total,))?;
///         Ok(())
///     }
/// }
///
/// let directory = tempfile::tempdir()?;
/// let count = |words: &[&'static str]| -> Result<Vec<(u64,)>> {
///     let mut topology = Topology::builder("count");
///     topology.spout_of("words", words.iter().map(|&word| (word,))).emits(["word"]);
///     topology
///         .bolt("count", 2, |task| Ok(Count { totals: task.keyed_state("totals")? }))
///         .fields("words", ["word"])
///         .emits(["total"]);
///     topology.collect("count");
///     let config = Config::default().checkpoints(directory.path(), std::time::Duration::from_secs(10));
///     Ok(topology.build()?.run_local(config)?.rows("count")?)
/// };
/// assert_eq!(count(&["be", "be"])?, [(1,), (2,)]);
/// // The second run goes on after the two words that the first has counted.
/// assert_eq!(count(&["be", "be", "be"])?, [(3,)]);
/// # Ok::<(), BoxError>(())
/// ```
pub struct KeyedState<K, V> {
    pub(super) table: Owner<Table<K, V>>,
    pub(super) placement: Box<Placement>,
}

impl<K: Codec + Hash + Eq, V> KeyedState<K, V> {
    /// A key that is there has been checked before.
    #[inline(always)]
    fn look_up<Q: Codec + Hash + Eq + ?Sized>(&self, key: &Q) -> Result<Lookup, Error>
    where
        K: Borrow<Q>,
    {
        match self.table.get().look_up(key) {
            absent @ Lookup::Absent(_) => self.placement.check(key).map(|()| absent),
            found => Ok(found),
        }
    }

    /// The key's place, to read, change or fill.
    #[inline]
    #[track_caller]
    pub fn entry(&mut self, key: K) -> Result<StateEntry<'_, K, V>, Error> {
        let lookup = self.look_up(&key)?;
        Ok(StateEntry { table: self.table.lend(), key, lookup })
    }

    /// The key's value.
    #[inline]
    pub fn get<Q: Codec + Hash + Eq + ?Sized>(&self, key: &Q) -> Result<Option<&V>, Error>
    where
        K: Borrow<Q>,
    {
        let Lookup::Found(bucket) = self.look_up(key)? else { return Ok(None) };
        Ok(Some(&self.table.get().at(bucket).1))
    }

    /// The key's value, to change.
    #[inline]
    #[track_caller]
    pub fn get_mut<Q: Codec + Hash + Eq + ?Sized>(&mut self, key: &Q) -> Result<Option<&mut V>, Error>
    where
        K: Borrow<Q>,
    {
        let Lookup::Found(bucket) = self.look_up(key)? else { return Ok(None) };
        Ok(Some(self.table.lend().value_mut(bucket)))
    }

    /// Whether the key has a value.
    pub fn contains_key<Q: Codec + Hash + Eq + ?Sized>(&self, key: &Q) -> Result<bool, Error>
    where
        K: Borrow<Q>,
    {
        Ok(self.get(key)?.is_some())
    }

    /// Sets the key's value, and returns the one that it had.
    pub fn insert(&mut self, key: K, value: V) -> Result<Option<V>, Error> {
        match self.look_up(&key)? {
            Lookup::Found(bucket) => return Ok(Some(std::mem::replace(self.table.change().value_mut(bucket), value))),
            Lookup::Absent(hash) => _ = self.table.change().add(hash, key, value),
        }
        Ok(None)
    }

    /// Removes the key, and returns its value.
    pub fn remove<Q: Codec + Hash + Eq + ?Sized>(&mut self, key: &Q) -> Result<Option<V>, Error>
    where
        K: Borrow<Q>,
    {
        let Lookup::Found(bucket) = self.look_up(key)? else { return Ok(None) };
        Ok(Some(self.table.change().remove(bucket)))
    }

    /// As [`entry`](Self::entry), for a key that is cloned only if it is added.
    #[inline]
    pub(crate) fn find(&mut self, key: &K) -> Result<Result<&mut V, Vacancy<'_, K, V>>, Error> {
        let lookup = self.look_up(key)?;
        let table = self.table.lend();
        Ok(match lookup {
            Lookup::Found(bucket) => Ok(table.value_mut(bucket)),
            Lookup::Absent(hash) => Err(Vacancy { table, hash }),
        })
    }

    /// Changes the value if there is one, and removes it unless `change` returns true.
    #[inline]
    pub(crate) fn update_existing(&mut self, key: &K, change: impl FnOnce(&mut V) -> bool) {
        let mut table = self.table.change();
        if let Lookup::Found(bucket) = table.look_up(key)
            && !change(table.value_mut(bucket))
        {
            table.remove(bucket);
        }
    }

    /// Changes the key's value without lending it, and removes it unless `change` says to keep it.
    pub(crate) fn update(&mut self, key: &K, change: impl FnOnce(&mut V) -> bool) -> Result<(), Error>
    where
        K: Clone,
        V: Default,
    {
        let lookup = self.look_up(key)?;
        let mut table = self.table.change();
        match lookup {
            Lookup::Found(bucket) => {
                if !change(table.value_mut(bucket)) {
                    table.remove(bucket);
                }
            }
            Lookup::Absent(hash) => {
                let mut value = V::default();
                if change(&mut value) {
                    table.add(hash, key.clone(), value);
                }
            }
        }
        Ok(())
    }

    /// Whether the key belongs to this task. Ask this of a key from a stream that every task gets.
    pub fn owns<Q: Codec + ?Sized>(&self, key: &Q) -> Result<bool, Error>
    where
        K: Borrow<Q>,
    {
        Ok(self.placement.task_of(key)? == self.placement.index)
    }
}

impl<K, V> KeyedState<K, V> {
    /// The number of keys in this task.
    pub fn len(&self) -> usize {
        self.table.get().len()
    }

    /// Whether this task has no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// This task's keys and values, in no particular order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
        self.table.get().iter().map(|(key, value)| (key, value))
    }

    /// This task's keys.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    /// This task's values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    /// As [`iter`](Self::iter), to change the values. The next checkpoint writes all of them.
    #[track_caller]
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&K, &mut V)> {
        self.table.lend().change_all().iter_mut().map(|(key, value)| (&*key, value))
    }

    /// As [`values`](Self::values), to change them. The next checkpoint writes all of them.
    #[track_caller]
    pub fn values_mut(&mut self) -> impl ExactSizeIterator<Item = &mut V> {
        self.iter_mut().map(|(_, value)| value)
    }

    /// Removes the keys for which `keep` is false. The next checkpoint writes all the others.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        self.table.change().change_all().retain(|(key, value)| keep(key, value));
    }

    /// Removes all of this task's keys, and gives them with their values.
    pub fn drain(&mut self) -> impl ExactSizeIterator<Item = (K, V)> + use<K, V> {
        std::mem::take(self.table.change().change_all()).into_iter()
    }

    /// Removes all of this task's keys.
    pub fn clear(&mut self) {
        self.table.change().change_all().clear();
    }
}

impl<'s, K, V> IntoIterator for &'s KeyedState<K, V> {
    type Item = (&'s K, &'s V);
    type IntoIter = Box<dyn ExactSizeIterator<Item = Self::Item> + 's>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

/// The place of one key, from [`KeyedState::entry`].
#[must_use = "nothing is added until `or_insert` or its like"]
pub struct StateEntry<'s, K, V> {
    table: &'s mut Table<K, V>,
    key: K,
    lookup: Lookup,
}

impl<'s, K: Hash + Eq, V> StateEntry<'s, K, V> {
    /// The key.
    pub fn key(&self) -> &K {
        &self.key
    }

    /// Changes the value if there is one.
    pub fn and_modify(self, modify: impl FnOnce(&mut V)) -> Self {
        if let Lookup::Found(bucket) = self.lookup {
            modify(self.table.value_mut(bucket));
        }
        self
    }

    /// The value, which `make` gives if there is none.
    #[inline]
    pub fn or_insert_with(self, make: impl FnOnce() -> V) -> &'s mut V {
        match self.lookup {
            Lookup::Found(bucket) => self.table.value_mut(bucket),
            Lookup::Absent(hash) => self.table.add(hash, self.key, make()),
        }
    }

    /// The value, which is `value` if there is none.
    #[inline]
    pub fn or_insert(self, value: V) -> &'s mut V {
        self.or_insert_with(|| value)
    }

    /// The value, which is the default if there is none.
    #[inline]
    pub fn or_default(self) -> &'s mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for KeyedState<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: fmt::Debug, V> fmt::Debug for StateEntry<'_, K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StateEntry").field(&self.key).finish()
    }
}

/// The place of a key that a state lacks.
pub(crate) struct Vacancy<'s, K, V> {
    table: &'s mut Table<K, V>,
    hash: u64,
}

impl<K: Hash + Eq, V> Vacancy<'_, K, V> {
    pub fn fill(self, key: K, value: V) {
        self.table.add(self.hash, key, value);
    }
}
