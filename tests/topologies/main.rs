//! Topologies whose workers are threads.

mod building;
mod configuring;
mod dashboard;
mod encryption;
mod failures;
mod fixes;
mod flow;
mod observing;
mod timeouts;
mod tuples;
mod value_fields;
mod versions;
mod waking;

mod scenarios {
    tuplewire_tests::scenario_tests!(|name: &str| tuplewire_tests::scenarios::run(
        name,
        tuplewire::topology::Topology::run_local
    ));
}
