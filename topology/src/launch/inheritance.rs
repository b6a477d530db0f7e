//! What a worker process takes from its launcher.
//!
//! A worker repeats the code before `run`, but what that code reads may have changed or, if it was a pipe, be gone.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tuplewire_config::internal::{files_read, settings_from_text, settings_to_text};
use tuplewire_derive::Codec;

use crate::config::Options;
use crate::graph::Plan;
use crate::net::{difference, shape_of};
use crate::{Config, Error, ErrorKind, Topology};

/// The first message on a worker's socket.
#[derive(Codec)]
pub(super) struct Inheritance {
    /// The texts of the settings files and secret files that the launcher has read.
    pub files: BTreeMap<Vec<u8>, String>,
    options: Options,
    settings: String,
    shape: String,
    given_rows: Vec<(usize, usize)>,
}

impl Inheritance {
    pub fn of(topology: &Topology, plan: &Plan) -> Self {
        let bytes = |path: PathBuf| path.into_os_string().into_encoded_bytes();
        Self {
            files: files_read().into_iter().map(|(path, text)| (bytes(path), text)).collect(),
            options: plan.options().clone(),
            settings: settings_to_text(&plan.config.settings),
            shape: shape_of(&topology.graph),
            given_rows: topology.given_rows.to_vec(),
        }
    }

    /// The plan of the worker with this index, from the topology and the config that its own set-up has made.
    pub fn plan(&self, index: usize, topology: &Topology, config: Config) -> Result<Plan, Error> {
        let shape = shape_of(&topology.graph);
        if shape != self.shape {
            let lines = difference(("the launcher", &self.shape), (&format!("worker {index}"), &shape));
            let message = format_args!(
                "worker {index} has built another topology than its launcher; the code before `run` must build the same \
                 one in every process:{lines}"
            );
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        let settings = settings_from_text(&self.settings).map_err(Error::config)?;
        let plan = Plan::new(topology.graph.clone(), Config { options: self.options.clone(), settings, ..config })?;
        for (&(position, expected), &(_, found)) in self.given_rows.iter().zip(&*topology.given_rows) {
            let spout = &plan.graph.components[position];
            if found < expected && spout.tasks.iter().any(|&task| plan.worker_of(task) == index) {
                return Err(Error::config(format_args!(
                    "`spout_of` was given {expected} rows for `{}` in the launcher, but {found} in its worker, which \
                     repeats the code before `run`. Standard input and pipes can be read only once; read them in a spout, \
                     or use `run_local`",
                    spout.name
                )));
            }
        }
        Ok(plan)
    }
}
