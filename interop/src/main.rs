//! Started by `interop/run`, with Java's class path. It starts itself again for the topology.

mod broker;
mod cases;
mod exchange;
mod pipeline;
mod schemas;

use std::process::Command;

use tuplewire::topology::Result;

use crate::broker::Broker;

fn main() -> Result<()> {
    let class_path = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [class_path] => class_path.clone(),
        [_, address] => return pipeline::topology(address.clone()),
        _ => return Err("start this with `interop/run`".into()),
    };
    let mut broker = Broker::start(class_path)?;
    exchange::with_java(&broker)?;
    let example = Command::new(std::env::current_exe()?.with_file_name("kafka")).arg(&broker.address).status()?;
    assert!(example.success(), "the example fails on a real broker");
    schemas::reach_an_old_consumer(&mut broker)?;
    pipeline::loses_nothing(&mut broker)
}
