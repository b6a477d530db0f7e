//! All the state of one task: it is restored as the task opens, and saved at the end of each epoch.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use tuplewire_core::internal::{Entry, RawRegistry};
use tuplewire_core::{Codec, DecodeOwned};

use super::cell::{Observer, share};
use super::history::{self, Addition};
use super::placement::Placement;
use super::positions::Claimed;
use super::restore::Restore;
use super::table::Table;
use super::{Clock, Extent, KeyedState, Positions};
use crate::checkpoint::{Content, Resume, SavedState, StateFile, StateReader, StateWriter, Unsynced};
use crate::graph::{Plan, Role};
use crate::{Error, ErrorKind, TaskId};

/// What a task hands its worker when it has opened, and at the end of each epoch.
#[derive(Default)]
pub(crate) struct Saved {
    pub states: Vec<SavedState>,
    pub unsynced: Vec<Unsynced>,
    pub has_emitted: bool,
    /// The component, and the frontier of its input in event time.
    pub frontier: Option<(String, i64)>,
}

pub(crate) struct TaskStates {
    plan: Arc<Plan>,
    task: TaskId,
    /// `None` without checkpoints.
    resume: Option<Arc<Resume>>,
    states: Vec<State>,
    pub clock: Rc<Clock>,
}

struct State {
    name: String,
    files: Vec<StateFile>,
    source: Box<dyn Source>,
}

/// A state, whatever its types.
trait Source {
    fn set_bolt(&self, _: Extent) {}
    fn content(&self) -> Content;
    fn addition(&self, files: &[StateFile]) -> Addition;
    fn is_empty(&self) -> bool;
    fn write(&self, addition: Addition, out: &mut StateWriter) -> tuplewire_core::Result<()>;
    fn forget_changes(&self) {}
}

impl<K: Codec, V: Codec> Source for (Observer<Table<K, V>>, Content) {
    fn set_bolt(&self, bolt: Extent) {
        self.0.set_bolt(bolt);
    }

    fn content(&self) -> Content {
        self.1.clone()
    }

    fn addition(&self, files: &[StateFile]) -> Addition {
        history::addition(files, &self.0.read())
    }

    fn is_empty(&self) -> bool {
        self.0.read().len() == 0
    }

    fn write(&self, addition: Addition, out: &mut StateWriter) -> tuplewire_core::Result<()> {
        history::write(addition, &self.0.read(), out)
    }

    fn forget_changes(&self) {
        self.0.read().forget_changes();
    }
}

impl<P: Codec> Source for Claimed<P> {
    fn content(&self) -> Content {
        Content::Positions { partitions: self.borrow().keys().cloned().collect() }
    }

    fn addition(&self, _: &[StateFile]) -> Addition {
        Addition::Whole
    }

    fn is_empty(&self) -> bool {
        self.borrow().values().all(|position| position.borrow().is_none())
    }

    fn write(&self, _: Addition, out: &mut StateWriter) -> tuplewire_core::Result<()> {
        self.borrow().iter().try_for_each(|(partition, position)| {
            position.borrow().as_ref().map_or(Ok(()), |position| out.add_entry(&(partition, position)))
        })
    }
}

impl TaskStates {
    pub fn new(plan: Arc<Plan>, task: TaskId, resume: Option<Arc<Resume>>) -> Self {
        let checkpoint = resume.as_ref().and_then(|resume| resume.checkpoint.as_ref());
        let frontier = checkpoint.and_then(|it| it.frontiers.get(&plan.graph.component_of(task).name)).copied();
        // After the end of the input, time starts anew for whatever a later run brings.
        let clock = Rc::new(Clock::at(frontier.filter(|&frontier| frontier < i64::MAX).unwrap_or(i64::MIN)));
        Self { plan, task, resume, states: Vec::new(), clock }
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    pub fn keyed<K, V>(&mut self, name: &str) -> Result<KeyedState<K, V>, Error>
    where
        K: DecodeOwned + Hash + Eq + 'static,
        V: DecodeOwned + 'static,
    {
        self.admit(name, Role::Bolt, "keyed state is for bolts; a spout keeps `positions`")?;
        let key = self.entry::<K>(name)?;
        let entry = self.entry::<(K, V)>(name)?;
        let placement = Placement::new(&self.plan, self.task, name, key)?;
        let content = Content::Keyed {
            key_fields: placement.key_fields(),
            key_header: key.header.to_bytes().into(),
            entry_header: entry.header.to_bytes().into(),
        };
        let mut table = Table::new(self.resume.is_some());
        let mut files = Vec::new();
        if let Some(resume) = &self.resume {
            let directory = &resume.directory;
            let registry = &self.plan.registry;
            let may_drop_fields = self.plan.options().allow_state_loss || self.plan.options().allow_field_loss;
            let restore = Restore {
                directory,
                registry,
                placement: &placement,
                content: &content,
                entry,
                may_drop_fields,
                table: &mut table,
            };
            files = restore.run(resume.shares_of(self.component(), name)).map_err(|why| unrestorable(name, &why))?;
        }
        let (table, observer) = share(table);
        self.states.push(State { name: name.to_owned(), files, source: Box::new((observer, content)) });
        Ok(KeyedState { table, placement: Box::new(placement) })
    }

    pub fn positions<P: DecodeOwned + 'static>(&mut self, name: &str) -> Result<Positions<P>, Error> {
        self.admit(name, Role::Spout, "positions are for spouts; a bolt keeps `keyed_state`")?;
        self.entry::<(String, P)>(name)?;
        let saved = self.read_positions(name);
        let claimed = Claimed::default();
        self.states.push(State { name: name.to_owned(), files: Vec::new(), source: Box::new(claimed.clone()) });
        Ok(Positions { saved, claimed })
    }

    /// In a rolling upgrade, another task's positions may be of a type that this build cannot read. So an error is kept
    /// for the task that claims the partition.
    fn read_positions<P: DecodeOwned>(&self, name: &str) -> BTreeMap<String, Result<P, Error>> {
        let mut positions = BTreeMap::new();
        let Some(resume) = &self.resume else { return positions };
        for share in resume.shares_of(self.component(), name).filter(|share| !share.is_keyed()) {
            let outcome = share.files.iter().try_for_each(|file| {
                let mut input = StateReader::open(&resume.directory, file, &self.plan.registry)?;
                for _ in 0..file.entries {
                    let (partition, position) = input.read()?;
                    positions.insert(partition, Ok(position));
                }
                Ok(())
            });
            if let Err(why) = outcome {
                for partition in share.partitions() {
                    positions.insert(partition.clone(), Err(unrestorable(name, &why)));
                }
            }
        }
        positions
    }

    fn component(&self) -> &str {
        &self.plan.graph.component_of(self.task).name
    }

    fn admit(&self, name: &str, role: Role, otherwise: &str) -> Result<(), Error> {
        let problem = match self.plan.graph.component_of(self.task).role == role {
            false => otherwise,
            true if self.states.iter().any(|state| state.name == name) => "the task has asked for it before",
            true => return Ok(()),
        };
        Err(Error::new(ErrorKind::Topology, format_args!("cannot have the state `{name}`: {problem}")))
    }

    /// A type that the registry lacks is refused without checkpoints too, so that a test finds it.
    fn entry<T: Codec>(&self, name: &str) -> Result<&Entry, Error> {
        let entry = RawRegistry(&self.plan.registry).entry::<T>();
        entry.map_err(|why| Error::config(format_args!("the state `{name}` could not be saved: {why}")))
    }

    /// Call it once, with the bolt that has been given the states.
    pub fn set_bolt(&self, bolt: Extent) {
        for state in &self.states {
            state.source.set_bolt(bolt);
        }
    }

    /// What the task has asked for, with the files that it has so far.
    pub fn claims(&self) -> Saved {
        let component = self.plan.graph.component_of(self.task);
        let states = self.states.iter().map(|state| SavedState {
            component: component.name.clone(),
            name: state.name.clone(),
            task: component.index_of(self.task) as u32,
            tasks: component.tasks.len() as u32,
            content: state.source.content(),
            files: state.files.clone(),
        });
        Saved { states: states.collect(), ..Saved::default() }
    }

    /// Call it between two calls of the user's code.
    pub fn save(&mut self, epoch: u64) -> Result<Saved, Error> {
        let Some(resume) = &self.resume else { return Ok(Saved::default()) };
        let mut unsynced = Vec::new();
        for (number, State { files, source, .. }) in (0..).zip(&mut self.states) {
            let addition = source.addition(files);
            if addition == Addition::Whole {
                files.clear();
            }
            if addition != Addition::Nothing && !source.is_empty() {
                let name = (epoch, self.task.0, number);
                let (file, handle) = StateWriter::write(&resume.directory, name, &self.plan.registry, |out| {
                    source.write(addition, out)
                })?;
                files.push(file);
                unsynced.push(handle);
            }
            source.forget_changes();
        }
        let frontier = self.clock.has_alarms().then(|| (self.component().to_owned(), self.clock.frontier.get()));
        Ok(Saved { unsynced, frontier, ..self.claims() })
    }
}

fn unrestorable(name: &str, why: &Error) -> Error {
    Error::config(format_args!("the state `{name}` cannot be restored: {why}"))
}
