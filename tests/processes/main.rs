//! Real worker processes, on sockets that the tests set up themselves.
#![cfg(target_os = "linux")]

mod checkpoints;
mod clusters;
mod examples;
mod faults;
mod fixes;
mod hosts;
mod launching;
mod links;
mod program;
mod upgrades;
mod warnings;
mod word_count;

mod scenarios {
    tuplewire_tests::scenario_tests!(|name: &str| drop(crate::program::scenario(name).succeeds()));
}
