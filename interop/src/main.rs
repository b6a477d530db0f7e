//! Started by `interop/run`, with Java's class path and a Python. It starts itself again for the topology.

mod broker;
mod cases;
mod exchange;
mod groups;
mod languages;
mod pipeline;
mod schemas;
mod security;
#[path = "../../bindings/shop/types.rs"]
mod shop;

use std::process::Command;

use tuplewire::topology::Result;

use crate::broker::Broker;

fn main() -> Result<()> {
    let (class_path, python) = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [mode, address, directory @ ..] if mode == "topology" => {
            return pipeline::topology(address.clone(), directory.first().map(Into::into));
        }
        [class_path, python] => (class_path.clone(), python.clone()),
        _ => return Err("start this with `interop/run`".into()),
    };
    let mut broker = Broker::start(class_path)?;
    exchange::with_java(&broker)?;
    let example = Command::new(std::env::current_exe()?.with_file_name("kafka")).arg(&broker.address).status()?;
    assert!(example.success(), "the example fails on a real broker");
    languages::share_a_topic(&broker, &python)?;
    let secured = security::takes_javas_files(&broker)?;
    groups::commit_as_java_does(&broker, &secured)?;
    groups::rebalance_with_open_tuples(&broker)?;
    schemas::reach_an_old_consumer(&mut broker)?;
    pipeline::loses_nothing(&mut broker)
}
