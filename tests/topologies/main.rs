//! Topologies whose workers are threads.

mod building;
mod fixes;
mod flow;
mod observing;
mod tuples;
mod value_fields;

mod scenarios {
    tuplewire_tests::scenario_tests!(|name: &str| tuplewire_tests::scenarios::run(
        name,
        tuplewire::topology::Topology::run_local
    ));
}
