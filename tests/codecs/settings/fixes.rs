//! Each error of settings that offers a fix is provoked, and then the fix is tried.

use tuplewire::Settings;
use tuplewire_tests::assert_mentions;

#[test]
fn a_value_is_mended() {
    let workers = |yaml: &str| Settings::from_yaml(yaml)?.get::<u32>("tuplewire.workers");
    let cases = [
        ("the nearest: `workers`", "tuplewire.wrokers: 2", "tuplewire.workers: 2"),
        ("the nearest: `workers`", "tuplewire: {worker: 2}", "tuplewire: {workers: 2}"),
        ("keep one", "tuplewire.workers: 2\ntopology.workers: 2", "topology.workers: 2"),
        ("a single value", "topology.workers: [2]", "topology.workers: 2"),
        ("a YAML map of `key: value`", "topology.workers=2", "topology.workers: 2"),
    ];
    for (advice, mistake, fix) in cases {
        assert_mentions(workers(mistake).unwrap_err(), [advice]);
        assert_eq!(workers(fix).unwrap(), Some(2));
    }
}

#[test]
fn the_list_of_types_is_mended() {
    let registry = |list: &str| super::registry(&format!("topology.kryo.register:\n  {list}"));
    let cases = [
        ("`- Type: Codec`", "Visit: VisitCodec", "- Visit: VisitCodec", "Visit"),
        ("`- Type`", "- Listed:", "- Listed", "Listed"),
        ("`- Type`", "- [Listed]", "- Listed", "Listed"),
        ("the nearest: `Listed`", "- Lsited", "- Listed", "Listed"),
    ];
    for (advice, mistake, fix, name) in cases {
        assert_mentions(registry(mistake).unwrap_err(), [advice]);
        assert_eq!(registry(fix).unwrap().types()[0].name(), name);
    }
}
