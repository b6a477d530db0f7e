//! How a topology is run.

use std::ffi::OsString;
use std::fmt;
use std::time::Duration;

use tuplewire_config::Settings;
use tuplewire_core::Registry;

use crate::{Error, ErrorKind};

/// Every pair of workers has a connection, two threads and 2 MiB of buffers at each end.
const MAX_WORKERS: usize = 256;

/// Far beyond any use, and small enough to add to an `Instant`.
pub(crate) const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// How to run a topology. Each method names its default.
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(crate) workers: Option<usize>,
    pub(crate) registry: Option<Registry>,
    pub(crate) settings: Settings,
    pub(crate) message_timeout: Option<Duration>,
    pub(crate) max_pending: usize,
    pub(crate) tick: Option<Duration>,
    pub(crate) threads: Option<usize>,
    pub(crate) restarts: u32,
    pub(crate) cluster: Option<Cluster>,
    pub(crate) listen: Option<String>,
    pub(crate) secret: Option<Secret>,
    pub(crate) connect_timeout: Duration,
    pub(crate) peer_timeout: Duration,
    pub(crate) debug: bool,
    pub(crate) progress: bool,
    pub(crate) worker_env: Vec<(OsString, Secret)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    pub hosts: Vec<String>,
    pub index: usize,
}

#[derive(Clone)]
pub(crate) struct Secret(pub Vec<u8>);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            workers: None,
            registry: None,
            settings: Settings::new(),
            message_timeout: Some(Duration::from_secs(30)),
            max_pending: 8192,
            tick: None,
            threads: None,
            restarts: 0,
            cluster: None,
            listen: None,
            secret: None,
            connect_timeout: Duration::from_secs(60),
            peer_timeout: Duration::from_secs(10),
            debug: false,
            progress: true,
            worker_env: Vec::new(),
        }
    }
}

impl Config {
    /// The number of workers on this machine. Default: 1.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers: Some(workers), ..self }
    }

    /// The registry for all tuples. Default: what the settings say, or else every linked type.
    pub fn registry(self, registry: Registry) -> Self {
        Self { registry: Some(registry), ..self }
    }

    /// How long a tracked tuple's whole tree may take before it fails, or `None` for ever. Default: 30 s.
    pub fn message_timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { message_timeout: timeout.into(), ..self }
    }

    /// A spout task is not asked for more while this many of its tracked tuples are open. Default: 8,192.
    pub fn max_pending(self, tuples: usize) -> Self {
        Self { max_pending: tuples, ..self }
    }

    /// The tick interval of bolts that have none of their own. Default: no ticks.
    pub fn tick_every(self, interval: Duration) -> Self {
        Self { tick: Some(interval), ..self }
    }

    /// Packs each worker's executors onto this many threads, where a bolt that blocks stalls its
    /// neighbours. Default: a thread for each executor.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// How often the workers are started again, all together, after a failure. Default: never.
    ///
    /// The wait doubles from 0.1 s to 10 s. Ten minutes without a failure reset the wait and the count.
    pub fn restarts(self, restarts: u32) -> Self {
        Self { restarts, ..self }
    }

    /// Sets a variable in the environment of the workers that [`run`](crate::Topology::run) starts, for a
    /// value that only the launcher knows.
    pub fn worker_env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.worker_env.push((name.into(), Secret(value.into().into_encoded_bytes())));
        self
    }

    /// Runs one worker here, number `index` of a cluster with one worker at each `host:port`.
    pub fn cluster(self, hosts: impl IntoIterator<Item = impl Into<String>>, index: usize) -> Self {
        Self { cluster: Some(Cluster { hosts: hosts.into_iter().map(Into::into).collect(), index }), ..self }
    }

    /// The address that a cluster's worker binds. Default: its own entry among the hosts.
    pub fn listen(self, address: impl Into<String>) -> Self {
        Self { listen: Some(address.into()), ..self }
    }

    /// The secret that a cluster's workers prove to one another. It is needed beyond loopback.
    pub fn secret(self, secret: impl Into<Vec<u8>>) -> Self {
        Self { secret: Some(Secret(secret.into())), ..self }
    }

    /// How long workers wait for one another at the start. Default: 60 s.
    pub fn connect_timeout(self, timeout: Duration) -> Self {
        Self { connect_timeout: timeout, ..self }
    }

    /// How long a worker may be silent before it counts as frozen. Default: 10 s.
    pub fn peer_timeout(self, timeout: Duration) -> Self {
        Self { peer_timeout: timeout, ..self }
    }

    /// Logs every emit, ack and fail through `tracing`, at the level `INFO`. Default: off.
    pub fn debug(self, debug: bool) -> Self {
        Self { debug, ..self }
    }

    /// Whether [`run`](crate::Topology::run) shows live counters when standard error is a terminal. Default: on.
    pub fn progress(self, progress: bool) -> Self {
        Self { progress, ..self }
    }

    /// Applies tuplewire's keys in `settings`, and hands all of them to the components.
    ///
    /// # Errors
    /// If a value is of the wrong kind, or the secret file cannot be read.
    pub fn settings(mut self, settings: Settings) -> Result<Self, Error> {
        self.apply(&settings).map_err(invalid)?;
        Ok(Self { settings, ..self })
    }

    fn apply(&mut self, settings: &Settings) -> crate::Result<()> {
        let seconds = |key: &str| -> crate::Result<_> {
            let duration = settings.get(key)?.map(Duration::try_from_secs_f64).transpose();
            Ok(duration.map_err(|why| format!("`{key}` is not a number of seconds: {why}"))?)
        };
        self.workers = settings.get("tuplewire.workers")?.or(self.workers);
        self.message_timeout = seconds("tuplewire.message_timeout_secs")?.or(self.message_timeout);
        if settings.get("tuplewire.message_timeouts")? == Some(false) {
            self.message_timeout = None;
        }
        self.max_pending = settings.get("tuplewire.max_pending")?.unwrap_or(self.max_pending);
        self.tick = seconds("tuplewire.tick_secs")?.or(self.tick);
        self.debug = settings.get("tuplewire.debug")?.unwrap_or(self.debug);
        self.threads = settings.get("tuplewire.threads")?.or(self.threads);
        self.restarts = settings.get("tuplewire.restarts")?.unwrap_or(self.restarts);
        self.listen = settings.get("tuplewire.listen")?.or(self.listen.take());
        self.connect_timeout = seconds("tuplewire.connect_timeout_secs")?.unwrap_or(self.connect_timeout);
        self.peer_timeout = seconds("tuplewire.peer_timeout_secs")?.unwrap_or(self.peer_timeout);
        if let Some(path) = settings.get::<String>("tuplewire.secret_file")? {
            let text =
                std::fs::read_to_string(&path).map_err(|why| format!("cannot read the secret file {path}: {why}"))?;
            self.secret = Some(Secret(text.trim_start_matches('\u{feff}').trim().into()));
        }
        match (settings.list("tuplewire.hosts")?, settings.get("tuplewire.index")?) {
            (hosts, None) if hosts.is_empty() => {}
            (hosts, Some(index)) if !hosts.is_empty() => self.cluster = Some(Cluster { hosts, index }),
            _ => {
                return Err(
                    "a cluster needs both `tuplewire.hosts` and this host's `tuplewire.index` among them".into()
                );
            }
        }
        Ok(())
    }

    pub(crate) fn worker_count(&self) -> usize {
        self.cluster.as_ref().map(|cluster| cluster.hosts.len()).or(self.workers).unwrap_or(1)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let workers = self.worker_count();
        let durations = [self.message_timeout, self.tick, Some(self.connect_timeout), Some(self.peer_timeout)];
        let require = |holds: bool, rule: &dyn fmt::Display| holds.then_some(()).ok_or_else(|| invalid(rule));
        require(
            (1..=MAX_WORKERS).contains(&workers),
            &format_args!("there must be 1 to {MAX_WORKERS} workers, not {workers}"),
        )?;
        require(self.max_pending > 0 && self.threads != Some(0), &"`max_pending` and `threads` must be at least 1")?;
        let is_sane = |duration: &Duration| !duration.is_zero() && *duration <= LONGEST;
        require(
            durations.iter().flatten().all(is_sane),
            &"timeouts and tick intervals must be above zero and under ten years",
        )?;
        require(self.secret.as_ref().is_none_or(|secret| !secret.0.is_empty()), &"the secret is empty")?;
        let Some(Cluster { hosts, index }) = &self.cluster else {
            return require(
                self.listen.is_none(),
                &"`listen` is for a cluster; give the hosts and this host's index too",
            );
        };
        require(*index < workers, &format_args!("the index {index} is not among {workers} hosts, which count from 0"))?;
        require(
            self.workers.is_none_or(|wanted| wanted == workers),
            &format_args!("`workers` must equal the {workers} hosts, or be left out"),
        )?;
        hosts.iter().enumerate().try_for_each(|(position, host)| {
            let has_port =
                host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok_and(|port| port > 0));
            require(has_port, &format_args!("the host {host:?} must be written as `host:port`"))?;
            require(!hosts[..position].contains(host), &format_args!("the host {host:?} is listed twice"))
        })
    }
}

pub(crate) fn invalid(message: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Config, message)
}
