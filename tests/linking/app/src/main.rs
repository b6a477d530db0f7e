use app as _;
use kept as _;

#[derive(wire::Codec)]
struct Own;

/// Stands for another program's view of the type in the crate that this one never names.
#[derive(wire::Codec)]
struct Twin<const N: usize>;

fn main() -> wire::Result<()> {
    let linked = wire::Registry::builder().linked().build()?;
    assert_eq!(Vec::from_iter(linked.types().iter().map(|info| info.name())), ["Kept", "Own", "library.Own"]);
    assert_eq!(wire::Registry::builder().linked_from(["kept"]).build()?.types().len(), 1);

    let message = wire::Registry::builder().register_as::<Twin<0>>("Dropped").build()?.encode(&Twin::<0>)?;
    assert!(linked.decode_any(&message).unwrap_err().to_string().contains("use that_crate as _;"));
    assert!(linked.decode_any(&linked.encode(&Own)?)?.is::<Own>());
    Ok(())
}
