//! The plain values of a config, which a launcher hands to its workers.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use tuplewire_config::Settings;
use tuplewire_derive::Codec;

use crate::{Error, Result};

/// Every pair of workers has a connection, and three threads at each end.
const MAX_WORKERS: usize = 256;

/// Far beyond any use, and small enough to add to an `Instant`.
pub(crate) const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

#[derive(Clone, Debug, Codec)]
pub(crate) struct Options {
    pub workers: Option<usize>,
    pub message_timeout: Option<Duration>,
    pub max_pending: usize,
    pub tick: Option<Duration>,
    pub threads: Option<usize>,
    pub restarts: u32,
    pub cluster: Option<Cluster>,
    pub listen: Option<String>,
    pub secret: Option<Secret>,
    /// Without it, a link is encrypted if it leaves loopback.
    pub encryption: Option<bool>,
    pub certificates: Option<Certificates>,
    pub connect_timeout: Duration,
    pub peer_timeout: Duration,
    pub drain_timeout: Option<Duration>,
    pub leave_on_sigterm: bool,
    pub show_values: bool,
    pub debug: bool,
    pub progress: bool,
    /// A port, or `host:port`.
    pub dashboard: Option<String>,
    pub checkpoint_dir: Option<PathBuf>,
    pub checkpoint_interval: Option<Duration>,
    pub checkpoint_timeout: Duration,
    pub allow_state_loss: bool,
    pub allow_field_loss: bool,
    /// The number of executors, by component.
    pub parallelism: BTreeMap<String, usize>,
    pub tracking: bool,
}

#[derive(Clone, Debug, Codec)]
pub(crate) struct Cluster {
    pub hosts: Vec<String>,
    pub index: usize,
}

/// All in PEM.
#[derive(Clone, Debug, Codec)]
pub(crate) struct Certificates {
    pub chain: String,
    pub key: Secret,
    pub authorities: String,
}

#[derive(Clone, Codec)]
pub(crate) struct Secret(pub Vec<u8>);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            workers: None,
            message_timeout: Some(Duration::from_secs(30)),
            max_pending: 8192,
            tick: None,
            threads: None,
            restarts: 0,
            cluster: None,
            listen: None,
            secret: None,
            encryption: None,
            certificates: None,
            connect_timeout: Duration::from_secs(60),
            peer_timeout: Duration::from_secs(10),
            drain_timeout: None,
            leave_on_sigterm: false,
            show_values: false,
            debug: false,
            progress: true,
            dashboard: None,
            checkpoint_dir: None,
            checkpoint_interval: None,
            checkpoint_timeout: Duration::from_secs(600),
            allow_state_loss: false,
            allow_field_loss: false,
            parallelism: BTreeMap::new(),
            tracking: true,
        }
    }
}

impl Options {
    pub fn apply(&mut self, settings: &Settings) -> Result<()> {
        let seconds = |key: &str| -> Result<_> {
            let duration = settings.get(key)?.map(Duration::try_from_secs_f64).transpose();
            Ok(duration.map_err(|why| format!("`{key}` is not a number of seconds: {why}"))?)
        };
        if self.cluster.is_none() || !tuplewire_config::internal::has_storms_workers(settings) {
            self.workers = settings.get("tuplewire.workers")?.or(self.workers);
        }
        self.message_timeout = seconds("tuplewire.message_timeout_secs")?.or(self.message_timeout);
        if settings.get("tuplewire.message_timeouts")? == Some(false) {
            self.message_timeout = None;
        }
        self.max_pending = settings.get("tuplewire.max_pending")?.unwrap_or(self.max_pending);
        self.tick = seconds("tuplewire.tick_secs")?.or(self.tick);
        self.debug = settings.get("tuplewire.debug")?.unwrap_or(self.debug);
        self.show_values = settings.get("tuplewire.show_values")?.unwrap_or(self.show_values);
        self.threads = settings.get("tuplewire.threads")?.or(self.threads);
        self.restarts = settings.get("tuplewire.restarts")?.unwrap_or(self.restarts);
        self.listen = settings.get("tuplewire.listen")?.or(self.listen.take());
        self.connect_timeout = seconds("tuplewire.connect_timeout_secs")?.unwrap_or(self.connect_timeout);
        self.peer_timeout = seconds("tuplewire.peer_timeout_secs")?.unwrap_or(self.peer_timeout);
        self.drain_timeout = seconds("tuplewire.drain_timeout_secs")?.or(self.drain_timeout);
        self.checkpoint_dir =
            settings.get::<String>("tuplewire.checkpoint_dir")?.map(PathBuf::from).or(self.checkpoint_dir.take());
        self.checkpoint_interval = seconds("tuplewire.checkpoint_secs")?.or(self.checkpoint_interval);
        self.checkpoint_timeout = seconds("tuplewire.checkpoint_timeout_secs")?.unwrap_or(self.checkpoint_timeout);
        self.allow_state_loss = settings.get("tuplewire.allow_state_loss")?.unwrap_or(self.allow_state_loss);
        self.allow_field_loss = settings.get("tuplewire.allow_field_loss")?.unwrap_or(self.allow_field_loss);
        self.leave_on_sigterm = settings.get("tuplewire.leave_on_sigterm")?.unwrap_or(self.leave_on_sigterm);
        self.dashboard = settings.get("tuplewire.dashboard")?.or(self.dashboard.take());
        self.tracking = settings.get("tuplewire.tracking")?.unwrap_or(self.tracking);
        for (name, number) in tuplewire_config::internal::pairs(settings, "tuplewire.parallelism")? {
            let executors = number.trim().parse();
            let executors =
                executors.map_err(|why| format!("the parallelism of `{name}` cannot be {number:?}: {why}"))?;
            self.parallelism.insert(name, executors);
        }
        self.apply_security(settings)?;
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

    fn apply_security(&mut self, settings: &Settings) -> Result<()> {
        let read = |what: &str| -> Result<Option<String>> {
            let Some(path) = settings.get::<String>(&format!("tuplewire.{what}_file"))? else { return Ok(None) };
            let text = tuplewire_config::internal::read_file(path.as_ref())
                .map_err(|why| format!("cannot read the {what} file {path}: {why}"))?;
            Ok(Some(text.trim_start_matches('\u{feff}').trim().to_owned()))
        };
        self.secret = read("secret")?.map(|text| Secret(text.into())).or(self.secret.take());
        self.encryption = settings.get("tuplewire.encryption")?.or(self.encryption);
        match (read("certificate")?, read("key")?, read("ca")?) {
            (None, None, None) => {}
            (Some(chain), Some(key), Some(authorities)) => {
                self.certificates = Some(Certificates { chain, key: Secret(key.into()), authorities });
            }
            _ => return Err("certificates need all of `tuplewire.certificate_file`, `key_file` and `ca_file`".into()),
        }
        Ok(())
    }

    #[inline]
    pub fn has_checkpoints(&self) -> bool {
        self.checkpoint_dir.is_some()
    }

    pub fn worker_count(&self) -> usize {
        self.cluster.as_ref().map(|cluster| cluster.hosts.len()).or(self.workers).unwrap_or(1)
    }

    /// The indexes of the workers on this host.
    pub fn own_workers(&self) -> Range<usize> {
        self.cluster.as_ref().map_or(0..self.worker_count(), |cluster| cluster.index..cluster.index + 1)
    }

    pub fn check(&self) -> Result<(), Error> {
        let workers = self.worker_count();
        let durations = [
            self.message_timeout,
            self.tick,
            self.drain_timeout,
            self.checkpoint_interval,
            Some(self.checkpoint_timeout),
            Some(self.connect_timeout),
            Some(self.peer_timeout),
        ];
        let require = |holds: bool, rule: &dyn fmt::Display| holds.then_some(()).ok_or_else(|| Error::config(rule));
        require(
            (1..=MAX_WORKERS).contains(&workers),
            &format_args!("there must be 1 to {MAX_WORKERS} workers, not {workers}"),
        )?;
        require(self.max_pending > 0 && self.threads != Some(0), &"`max_pending` and `threads` must be at least 1")?;
        let is_sane = |duration: &Duration| !duration.is_zero() && *duration <= LONGEST;
        require(
            durations.iter().flatten().all(is_sane),
            &"timeouts and tick intervals must be above zero and under ten years, as must the checkpoint interval",
        )?;
        require(
            self.checkpoint_dir.as_ref().is_none_or(|directory| !directory.as_os_str().is_empty()),
            &"the checkpoint directory is an empty path",
        )?;
        require(
            self.has_checkpoints() || self.checkpoint_interval.is_none(),
            &"`tuplewire.checkpoint_secs` is set, but nothing would be saved; set `tuplewire.checkpoint_dir` too",
        )?;
        require(self.secret.as_ref().is_none_or(|secret| !secret.0.is_empty()), &"the secret is empty")?;
        require(
            cfg!(feature = "encryption") || (self.encryption != Some(true) && self.certificates.is_none()),
            &"encryption and certificates need tuplewire's feature `encryption`, which this build lacks",
        )?;
        require(
            self.certificates.is_none() || (self.encryption != Some(false) && self.cluster.is_some()),
            &"certificates are for a cluster that has encryption; give the hosts, and do not turn `encryption` off",
        )?;
        require(
            cfg!(feature = "dashboard") || self.dashboard.is_none(),
            &"the dashboard needs tuplewire's feature `dashboard`, which this build lacks",
        )?;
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
