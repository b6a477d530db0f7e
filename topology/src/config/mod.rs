//! How a topology is run.

mod options;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use tuplewire_config::Settings;
use tuplewire_core::Registry;

pub(crate) use self::options::{Certificates, LONGEST, Options};
use self::options::{Cluster, Secret};
use crate::Error;

/// How to run a topology. Each method names its default.
///
/// ```
/// # use std::time::Duration;
/// # use tuplewire_topology::Config;
/// let config = Config::default()
///     .workers(4)
///     .message_timeout(Duration::from_secs(10))
///     .checkpoints("state", Duration::from_secs(1));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Config {
    pub(crate) options: Options,
    pub(crate) registry: Option<Registry>,
    pub(crate) settings: Settings,
    pub(crate) worker_env: Vec<(OsString, Secret)>,
}

impl Config {
    /// The number of workers on this machine. Default: 1.
    pub fn workers(mut self, workers: usize) -> Self {
        self.options.workers = Some(workers);
        self
    }

    /// The number of executors of a component, in place of the one that it was declared with. Its tasks follow, unless
    /// their number was declared too.
    pub fn parallelism(mut self, component: impl Into<String>, executors: usize) -> Self {
        self.options.parallelism.insert(component.into(), executors);
        self
    }

    /// Whether tracked emits are tracked. If not, each is acked at once, and is untracked for the bolts. Default: on.
    pub fn tracking(mut self, tracking: bool) -> Self {
        self.options.tracking = tracking;
        self
    }

    /// The registry for all tuples. Default: what the settings say, or else every linked type.
    pub fn registry(self, registry: Registry) -> Self {
        Self { registry: Some(registry), ..self }
    }

    /// How long a tracked tuple's whole tree may take before it fails, or `None` for ever. Default: 30 s.
    pub fn message_timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.options.message_timeout = timeout.into();
        self
    }

    /// A spout task is not asked for more while this many of its tracked tuples are open. Default: 8,192.
    pub fn max_pending(mut self, tuples: usize) -> Self {
        self.options.max_pending = tuples;
        self
    }

    /// The tick interval of bolts that have none of their own. Default: no ticks.
    pub fn tick_every(mut self, interval: Duration) -> Self {
        self.options.tick = Some(interval);
        self
    }

    /// Packs each worker's executors onto this many threads, where a bolt that blocks stalls its
    /// neighbours. Default: a thread for each executor.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = Some(threads);
        self
    }

    /// How often the workers are started again, all together, after a failure. Default: never.
    ///
    /// The wait doubles from 0.1 s to 10 s. Ten minutes without a failure reset the wait and the count.
    pub fn restarts(mut self, restarts: u32) -> Self {
        self.options.restarts = restarts;
        self
    }

    /// Sets a variable in the environment of the workers that [`run`](crate::Topology::run) starts, for a
    /// value that only the launcher knows.
    pub fn worker_env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.worker_env.push((name.into(), Secret(value.into().into_encoded_bytes())));
        self
    }

    /// Runs one worker here, number `index` of a cluster with one worker at each `host:port`.
    pub fn cluster(mut self, hosts: impl IntoIterator<Item = impl Into<String>>, index: usize) -> Self {
        self.options.cluster = Some(Cluster { hosts: hosts.into_iter().map(Into::into).collect(), index });
        self
    }

    /// The address that a cluster's worker binds. Default: its own entry among the hosts.
    pub fn listen(mut self, address: impl Into<String>) -> Self {
        self.options.listen = Some(address.into());
        self
    }

    /// The secret that a cluster's workers prove to one another. Beyond loopback, they need it or
    /// [`certificates`](Self::certificates).
    pub fn secret(mut self, secret: impl Into<Vec<u8>>) -> Self {
        self.options.secret = Some(Secret(secret.into()));
        self
    }

    /// Whether the links between workers are encrypted. Default: those that leave loopback are.
    pub fn encryption(mut self, encrypt: bool) -> Self {
        self.options.encryption = Some(encrypt);
        self
    }

    /// Makes a cluster's workers show one another certificates that one of the `authorities` has signed. All three texts
    /// are PEM. This host's `chain` must be valid for a server and a client, under its name among the hosts.
    pub fn certificates(
        mut self,
        chain: impl Into<String>,
        key: impl Into<String>,
        authorities: impl Into<String>,
    ) -> Self {
        let key = Secret(key.into().into_bytes());
        self.options.certificates = Some(Certificates { chain: chain.into(), key, authorities: authorities.into() });
        self
    }

    /// How long workers wait for one another at the start. Default: 60 s.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.options.connect_timeout = timeout;
        self
    }

    /// How long a worker may be silent before it counts as frozen. Default: 10 s.
    pub fn peer_timeout(mut self, timeout: Duration) -> Self {
        self.options.peer_timeout = timeout;
        self
    }

    /// How long the tasks get to finish after a signal or [`Running::stop`](crate::Running::stop). The run then
    /// ends with an error that names those that have not. Default: for ever.
    pub fn drain_timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.options.drain_timeout = timeout.into();
        self
    }

    /// Whether SIGTERM means that only this host leaves its cluster. The topology is drained, and the other hosts wait for
    /// this one to return. Default: SIGTERM ends the run on all hosts, as Ctrl-C does.
    pub fn leave_on_sigterm(mut self, leave: bool) -> Self {
        self.options.leave_on_sigterm = leave;
        self
    }

    /// Saves all [keyed state](crate::KeyedState) and [positions](crate::Positions) in `directory` at this interval and
    /// at the end of the run. Every start and restart resumes from the last checkpoint there. Default: none.
    ///
    /// All hosts must see the directory, and only one run can use it at a time.
    pub fn checkpoints(mut self, directory: impl Into<PathBuf>, interval: Duration) -> Self {
        self.options.checkpoint_dir = Some(directory.into());
        self.options.checkpoint_interval = Some(interval);
        self
    }

    /// How long one checkpoint may take before the run fails. The last one includes every `finish`. Default: 10 minutes.
    pub fn checkpoint_timeout(mut self, timeout: Duration) -> Self {
        self.options.checkpoint_timeout = timeout;
        self
    }

    /// Whether saved state that no task claims, or a field of keyed state that the program lacks, is dropped with a
    /// warning. Default: it stops the start.
    pub fn allow_state_loss(mut self, allow: bool) -> Self {
        self.options.allow_state_loss = allow;
        self
    }

    /// Whether this host runs with one that has another version of a type, if either would then drop a field or variant
    /// that it lacks. [`Report::dropped_fields`](crate::Report::dropped_fields) counts them. Default: it does not.
    ///
    /// It is enough that one of the two allows it. It also lets this host drop such fields from its saved state.
    pub fn allow_field_loss(mut self, allow: bool) -> Self {
        self.options.allow_field_loss = allow;
        self
    }

    /// Whether the error or warning for a tuple that fails shows its values. Default: off, since they may be private.
    pub fn show_values(mut self, show: bool) -> Self {
        self.options.show_values = show;
        self
    }

    /// Logs every emit, ack and fail: through `tracing` at the level `INFO`, or to standard error if there is no
    /// subscriber. Default: off.
    pub fn debug(mut self, debug: bool) -> Self {
        self.options.debug = debug;
        self
    }

    /// Whether [`run`](crate::Topology::run) shows live counters when standard error is a terminal. Default: on.
    pub fn progress(mut self, progress: bool) -> Self {
        self.options.progress = progress;
        self
    }

    /// Serves a live page of the topology, `/metrics` and `/healthz`, to anybody who can reach `address`. That is a
    /// `host:port`, or only a port on loopback. It needs the feature `dashboard`. Default: no server.
    pub fn dashboard(mut self, address: impl ToString) -> Self {
        self.options.dashboard = Some(address.to_string());
        self
    }

    /// Applies tuplewire's keys in `settings`, and hands all of them to the components.
    ///
    /// Call it once, and combine several sources with [`Settings::set`]. After a second call, the components and the
    /// default registry get only the second settings.
    ///
    /// # Errors
    /// If a value is of the wrong kind, or a file that it names cannot be read.
    pub fn settings(mut self, settings: Settings) -> Result<Self, Error> {
        self.options.apply(&settings).map_err(Error::config)?;
        Ok(Self { settings, ..self })
    }
}
