//! The time, output and peak memory of some processes. It reads Linux's `/proc`.

use std::collections::BTreeMap;
use std::io::Seek;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub struct Measured {
    pub seconds: f64,
    /// Of each process and descendant, in MB.
    pub peaks: Vec<f64>,
    /// The processor time of the one that took most.
    pub busiest_seconds: f64,
    pub output: String,
}

impl Measured {
    pub fn first_column_sum(&self) -> u64 {
        self.output.lines().filter_map(|line| line.split_whitespace().next()?.parse::<u64>().ok()).sum()
    }
}

/// Runs the commands side by side.
pub fn measure(commands: Vec<Command>) -> Measured {
    let (start, mut peaks) = (Instant::now(), BTreeMap::new());
    let spawn = |mut command: Command| {
        let output = tempfile::tempfile().unwrap();
        (command.stdout(output.try_clone().unwrap()).stderr(Stdio::null()).spawn().unwrap(), output)
    };
    let mut running: Vec<_> = commands.into_iter().map(spawn).collect();
    let mut looks = 0;
    while running.iter_mut().any(|(child, _)| child.try_wait().unwrap().is_none()) {
        // The end is looked for often, since a run may take half a second. `/proc` costs more.
        if looks % 10 == 0 {
            running.iter().for_each(|(child, _)| note_peaks(&child.id().to_string(), &mut peaks));
        }
        looks += 1;
        std::thread::sleep(Duration::from_millis(4));
    }
    let seconds = start.elapsed().as_secs_f64();
    let outputs = running.into_iter().map(|(mut child, mut output)| {
        assert!(child.wait().unwrap().success(), "a contender has failed");
        output.rewind().and_then(|()| std::io::read_to_string(output)).unwrap()
    });
    let busiest_seconds = peaks.values().map(|(_, seconds)| *seconds).fold(0.0, f64::max);
    Measured {
        seconds,
        peaks: peaks.into_values().map(|(peak, _)| peak).collect(),
        busiest_seconds,
        output: outputs.collect(),
    }
}

fn note_peaks(process: &str, peaks: &mut BTreeMap<String, (f64, f64)>) {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default();
    let peak = read("status")
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok());
    // User and system time, in hundredths of a second.
    let ticks: f64 = read("stat").split(' ').skip(13).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum();
    peaks.extend(peak.map(|kilobytes| (process.to_owned(), (kilobytes / 1000.0, ticks / 100.0))));
    read(&format!("task/{process}/children")).split_whitespace().for_each(|child| note_peaks(child, peaks));
}
