//! Runs whole topologies on the real protocol and the real dataflow, with simulated threads, links and time.
//!
//! A run fails on a deadlock, a livelock, a queue past its bound, a tracked tuple without exactly one true outcome,
//! an end of input that overtakes a tuple, or a checkpoint that holds more or less than its epochs' tuples.
//! One seed decides everything, so a failure can be repeated.

mod cases;
mod checkpoints;
mod cluster;
mod ledger;
mod scenario;
mod task;
