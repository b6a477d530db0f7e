//! How far a spout has read each partition of its source.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use crate::Error;

pub(super) type Claimed<P> = Rc<RefCell<BTreeMap<String, Rc<RefCell<Option<P>>>>>>;

/// A spout's positions in the partitions of its source, from [`Task::positions`](crate::Task::positions).
///
/// A partition is whatever one task reads in order, such as a file. Each task claims its share of them, so a run may
/// resume with another number of tasks.
///
/// ```
/// # use tuplewire_topology::*;
/// /// Emits the numbers below 1,000 from each of its partitions.
/// struct Numbers(Vec<Position<u64>>);
///
/// impl Numbers {
///     fn open(task: &Task) -> Result<Self> {
///         let mut positions = task.positions("next")?;
///         let own = ["north", "south", "west"].into_iter().skip(task.index()).step_by(task.count());
///         Ok(Self(own.map(|partition| positions.claim(partition)).collect::<Result<_, _>>()?))
///     }
/// }
///
/// impl Spout for Numbers {
///     fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
///         self.0.retain(|position| position.get() != Some(1000));
///         let Some(position) = self.0.first_mut() else { return Ok(Next::Done) };
///         let number = position.get().unwrap_or(0);
///         out.emit((number,))?;
///         position.set(number + 1);
///         Ok(Next::More)
///     }
/// }
///
/// let mut topology = Topology::builder("numbers");
/// topology.spout("numbers", 2, Numbers::open).emits(["number"]);
/// let (topology, directory) = (topology.build()?, tempfile::tempdir()?);
/// let config = Config::default().checkpoints(directory.path(), std::time::Duration::from_secs(10));
/// assert_eq!(topology.run_local(config.clone())?.components()["numbers"].emitted, 3000);
/// assert_eq!(topology.run_local(config)?.components()["numbers"].emitted, 0);
/// # Ok::<(), BoxError>(())
/// ```
pub struct Positions<P> {
    /// Those in the checkpoint that this task has not claimed.
    pub(super) saved: BTreeMap<String, Result<P, Error>>,
    pub(super) claimed: Claimed<P>,
}

impl<P> Positions<P> {
    /// Makes a partition this task's, and gives its position.
    ///
    /// A partition that is in the checkpoint must be claimed by exactly one task while the tasks open, or the run does
    /// not start. A new one can be claimed at any time.
    ///
    /// # Errors
    /// If this task has claimed it before, or its saved position cannot be read as a `P`.
    pub fn claim(&mut self, partition: impl Into<String>) -> Result<Position<P>, Error> {
        let partition = partition.into();
        let mut claimed = self.claimed.borrow_mut();
        if claimed.contains_key(&partition) {
            return Err(Error::config(format_args!("the partition {partition:?} is claimed twice")));
        }
        if let Some(Err(unreadable)) = self.saved.get(&partition) {
            return Err(unreadable.clone());
        }
        let position = Rc::new(RefCell::new(self.saved.remove(&partition).transpose()?));
        claimed.insert(partition, position.clone());
        Ok(Position(position))
    }

    /// The partitions in the checkpoint that this task has not claimed, in order. Other tasks may have.
    pub fn saved(&self) -> impl Iterator<Item = &str> {
        self.saved.keys().map(String::as_str)
    }
}

/// Where to go on in one partition, from [`Positions::claim`]. It stays in the checkpoints if it is dropped.
///
/// Whenever `next` returns, it must be just after the tuples that have been emitted. A spout that tracks its tuples
/// moves it in `ack` instead, so that one which has failed is read again after a restart.
pub struct Position<P>(Rc<RefCell<Option<P>>>);

impl<P> Position<P> {
    /// What was last set, in this run or before its checkpoint.
    pub fn get(&self) -> Option<P>
    where
        P: Clone,
    {
        self.0.borrow().clone()
    }

    /// Sets what the next checkpoint saves.
    #[inline]
    pub fn set(&mut self, position: P) {
        *self.0.borrow_mut() = Some(position);
    }

    /// Changes it in place. If it was never set, `change` starts from the default.
    #[inline]
    pub fn update<T>(&mut self, change: impl FnOnce(&mut P) -> T) -> T
    where
        P: Default,
    {
        change(self.0.borrow_mut().get_or_insert_default())
    }
}

impl<P> fmt::Debug for Positions<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Positions").field("claimed", &self.claimed.borrow().keys()).finish_non_exhaustive()
    }
}

impl<P: fmt::Debug> fmt::Debug for Position<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Position").field(&*self.0.borrow()).finish()
    }
}
