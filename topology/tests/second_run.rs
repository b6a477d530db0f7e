//! A second `run` points to `run_local`, which then works.

use tuplewire_topology::{Config, Result, Topology};

fn main() -> Result<()> {
    let mut topology = Topology::builder("twice");
    topology.spout_of("source", [(1,)]).emits(["number"]);
    topology.collect("source");
    let topology = topology.build()?;
    topology.run(Config::default())?;

    let error = topology.run(Config::default()).unwrap_err().to_string();
    assert!(error.contains("use `run_local`"), "{error}");
    assert_eq!(topology.run_local(Config::default())?.rows::<(i32,)>("source")?, [(1,)]);
    Ok(())
}
