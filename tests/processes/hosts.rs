//! Three hosts: in network namespaces where the system allows that, and else on loopback.

use std::process::Command;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::program::{Program, address, start};

pub fn secret_file(secret: &str) -> (tempfile::NamedTempFile, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, secret).unwrap();
    let flag = format!("--tuplewire-secret-file={}", file.path().display());
    (file, flag)
}

/// Three network namespaces on a bridge that lies in the first, so that the machine's own network is untouched.
struct Namespaces([String; 3]);

impl Namespaces {
    fn new() -> Option<Self> {
        let ip = |arguments: String| {
            Command::new("ip").args(arguments.split(' ')).output().ok().filter(|run| run.status.success())
        };
        static COUNT: AtomicU8 = AtomicU8::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let all = Self([0, 1, 2].map(|index| format!("tuplewire-{}-{number}-{index}", std::process::id())));
        let hub = &all.0[0];
        all.0.iter().try_for_each(|name| ip(format!("netns add {name}")).map(drop))?;
        ip(format!("-n {hub} link add name bridge0 up type bridge"))?;
        for (index, name) in all.0.iter().enumerate() {
            ip(format!("-n {hub} link add name port{index} type veth peer name own netns {name}"))?;
            ip(format!("-n {hub} link set port{index} master bridge0 up"))?;
            ip(format!("-n {name} address add 10.0.0.{}/24 dev own", index + 1))?;
            ip(format!("-n {name} link set own up"))?;
        }
        Some(all)
    }
}

impl Drop for Namespaces {
    fn drop(&mut self) {
        self.0.iter().for_each(|name| drop(Command::new("ip").args(["netns", "delete", name]).output()));
    }
}

pub struct Hosts {
    namespaces: Option<Namespaces>,
    addresses: String,
}

impl Hosts {
    pub fn new() -> Self {
        let namespaces = Namespaces::new();
        println!("in network namespaces: {}", namespaces.is_some());
        let addresses =
            [1, 2, 3].map(|last| if namespaces.is_some() { format!("10.0.0.{last}:7400") } else { address() });
        Self { namespaces, addresses: addresses.join(",") }
    }

    pub fn address(&self, index: usize) -> &str {
        self.addresses.split(',').nth(index).unwrap()
    }

    /// Runs a command on one host.
    pub fn run(&self, index: usize, command: &[&str]) -> Program {
        match &self.namespaces {
            Some(Namespaces(names)) => start("ip", [&["netns", "exec", &names[index]], command].concat()),
            None => start(command[0], &command[1..]),
        }
    }

    /// Starts one host's launcher.
    pub fn launch(&self, index: usize, command: &[&str]) -> Program {
        let flags = ["--tuplewire-hosts", &self.addresses, "--tuplewire-index", &index.to_string()];
        // Those of the command come last, and so win.
        self.run(index, &[&command[..1], &flags, &command[1..]].concat())
    }
}
