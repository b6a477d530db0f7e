//! The tuples of a topology.

use tuplewire::topology::{Config, Topology};
use tuplewire::{Codec, Value};

#[derive(Codec, Clone)]
struct Stop {
    city: String,
}

#[test]
fn a_tuple_is_an_object_of_its_fields() {
    let mut topology = Topology::builder("json");
    // Nothing registers `Vec<Stop>`, so no header in the registry has to be its own.
    topology.spout_of("trips", [(7u64, vec![Stop { city: "Oslo".into() }])]).emits(["id", "the \"stops\""]);
    topology
        .spout("any", 1, |_| {
            tuplewire_tests::spout(|out| {
                out.emit((Value::new(std::net::Ipv4Addr::LOCALHOST),))?;
                Ok(tuplewire::topology::Next::Done)
            })
        })
        .emits(["from"]);
    topology.spout_of("ticks", [()]).emits([""; 0]);
    for name in ["trips", "any", "ticks"] {
        topology.collect(name);
    }
    let report = topology.build().unwrap().run_local(Config::default().registry(crate::registry_of::<Stop>())).unwrap();
    let printed = |name| report.tuples(name).unwrap()[0].to_json().unwrap();
    assert_eq!(printed("trips"), r#"{"id":7,"the \"stops\"":[{"city":"Oslo"}]}"#);
    assert_eq!(printed("any"), r#"{"from":"127.0.0.1"}"#);
    assert_eq!(printed("ticks"), "{}");
}
