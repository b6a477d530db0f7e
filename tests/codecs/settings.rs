mod fixes;

use tuplewire::{Codec, Encoding, Registry, Settings};
use tuplewire_tests::assert_mentions;

#[derive(Codec)]
struct Listed(#[codec(serde)] u8);

#[derive(serde::Serialize, serde::Deserialize)]
struct Borrowed(u8);

tuplewire::fallback!(Borrowed);

fn registry(yaml: &str) -> tuplewire::Result<Registry> {
    Settings::from_yaml(yaml)?.registry()?.build()
}

fn listing(yaml: &str) -> String {
    registry(yaml).unwrap().to_string()
}

const STORM: &str = "topology.kryo.register:\n  - com.acme.Listed\n  - com.acme.Visit: com.acme.ser.VisitCodec\n  - Borrowed\nnimbus.seeds: [a]\n";

#[test]
fn storms_list_replaces_the_linked_types_and_chooses_codecs() {
    let types: Vec<_> =
        registry(STORM).unwrap().types().iter().map(|info| (info.name().to_owned(), info.encoding())).collect();
    let expected = [("Borrowed", Encoding::Fallback), ("Listed", Encoding::Derived), ("Visit", Encoding::HandWritten)];
    assert_eq!(types, expected.map(|(name, encoding)| (name.to_owned(), encoding)));
}

#[test]
fn the_native_spelling_and_a_file_as_windows_saves_it_give_the_same_registry() {
    let native = "tuplewire:\n  register: [Borrowed, {Visit: VisitCodec}, codecs::settings::Listed]";
    for yaml in [
        native,
        &format!("\u{feff}{}\r\n\r\n", STORM.replace('\n', "  \r\n")),
        "tuplewire.register: Listed, Visit=VisitCodec, Borrowed",
    ] {
        assert_eq!(listing(yaml), listing(STORM));
    }
}

#[test]
fn an_unknown_name_gets_the_nearest_or_is_skipped_without_shifting_an_id() {
    let with_typo = STORM.replace("  - Borrowed", "  - Borrowed\n  - com.acme.Lsited");
    assert_mentions(registry(&with_typo).unwrap_err(), ["\"com.acme.Lsited\"", "the nearest: `Listed`"]);
    assert_eq!(listing(&format!("{with_typo}topology.skip.missing.kryo.registrations: true")), listing(STORM));
}

#[test]
fn the_fallback_can_be_switched_off() {
    assert_mentions(
        registry(&format!("{STORM}topology.fall.back.on.java.serialization: False")).unwrap_err(),
        ["Listed.0: u8", "Borrowed"],
    );
}

#[test]
fn mistakes_are_named() {
    let mistakes = [
        ("topology.kryo.register: {Visit: VisitCodec}", "must be a list"),
        ("topology.kryo.register: [{Visit: }]", "no codec's name"),
        ("tuplewire.register: [{Listed: VisitCodec}]", "is a codec for"),
        ("tuplewire.register: [A]", "ambiguous"),
        ("tuplewire.registre: []", "the nearest: `register`"),
        ("tuplewire.workers: 1\ntopology.workers: 2", "set twice"),
        ("tuplewire.fallback: maybe", "cannot be \"maybe\""),
        ("- a list", "not a YAML map"),
    ];
    mistakes.into_iter().for_each(|(yaml, part)| assert_mentions(registry(yaml).unwrap_err(), [part]));
}

#[test]
fn storms_keys_may_be_nested() {
    let yaml = "topology: {kryo: {register: [Listed]}, fall: {back: {on: {java: {serialization: false}}}}}";
    assert_mentions(registry(yaml).unwrap_err(), ["Listed.0"]);
}
