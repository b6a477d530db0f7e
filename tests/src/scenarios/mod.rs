//! Topologies with their assertions, each of which runs both as threads and as real processes.

mod acking;
mod groupings;
mod random;

use tuplewire::topology::{Config, Error, Report, Topology};

/// `Topology::run` or `Topology::run_local`.
pub type Run = fn(&Topology, Config) -> Result<Report, Error>;

pub fn run(name: &str, run: Run) {
    match name {
        "equal_keys" => groupings::equal_keys(run),
        "refused_emits" => groupings::refused_emits(run),
        "sixteen_workers" => groupings::sixteen_workers(run),
        "replays" => acking::replays(run),
        "slow_bolt" => acking::slow_bolt(run),
        "timeouts_off" => acking::timeouts_off(run),
        "joins" => acking::joins(run),
        seed => random::matches_the_model(run, seed.parse().expect("a scenario's name, or a seed")),
    }
}

/// Makes a test of each scenario, which hands its name to `$run`.
#[macro_export]
macro_rules! scenario_tests {
    ($run:expr) => {
        $crate::scenario_tests!($run; equal_keys refused_emits sixteen_workers replays slow_bolt timeouts_off joins);

        #[test]
        fn random_topologies_match_a_sequential_model() {
            (0..24).for_each(|seed| $run(&seed.to_string()));
        }
    };
    ($run:expr; $($name:ident)*) => {$(
        #[test]
        fn $name() {
            $run(stringify!($name));
        }
    )*};
}
