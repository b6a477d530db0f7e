//! Reading an old message, beside a current one, Avro's schema resolution and Fory's compatible mode.
//!
//! From the old version to the new, one field goes and two come. In the second change two also swap places.

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::writer::datum::GenericDatumWriter;
use harness::{RECORDS, Race, letters, packed};
use tuplewire::Registry;

#[derive(tuplewire::Codec, serde::Serialize, fory::ForyStruct)]
#[codec(name = "Person")]
#[serde(rename = "Person")]
struct Old {
    age: i32,
    name: String,
    legacy: i64,
    tags: Vec<String>,
}

#[derive(Debug, PartialEq, tuplewire::Codec, serde::Deserialize, fory::ForyStruct)]
#[codec(name = "Person")]
#[serde(rename = "Person")]
struct New {
    age: i32,
    name: String,
    #[codec(default)]
    score: i64,
    tags: Vec<String>,
    email: Option<String>,
}

#[derive(tuplewire::Codec)]
#[codec(name = "Person")]
struct Reordered {
    age: i64,
    tags: Vec<String>,
    #[codec(default)]
    score: i64,
    name: String,
    email: Option<String>,
}

fn avro_schema(middle: &str, last: &str) -> apache_avro::Schema {
    let fields = format!(
        r#"{{"name": "age", "type": "int"}}, {{"name": "name", "type": "string"}}, {middle},
           {{"name": "tags", "type": {{"type": "array", "items": "string"}}}} {last}"#
    );
    apache_avro::Schema::parse_str(&format!(r#"{{"type": "record", "name": "Person", "fields": [{fields}]}}"#)).unwrap()
}

fn forever<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn add_tuplewire(race: &mut Race, olds: &[Old], news: &[New]) {
    let (writer, directory) = (Registry::builder().register::<Old>().build().unwrap(), tempfile::tempdir().unwrap());
    let lock = directory.path().join("codec.lock");
    tuplewire::check::Check::new(&writer).lock_mode(tuplewire::check::LockMode::Update).assert(&lock);
    let reader = forever(Registry::builder().register::<New>().history_file(&lock).build().unwrap());
    let reordered = forever(Registry::builder().register::<Reordered>().history_file(&lock).build().unwrap());
    let forgetful = forever(Registry::builder().register::<New>().build().unwrap());
    let old = packed(olds.iter().map(|old| writer.encode(old).unwrap()), 1);
    let current = packed(news.iter().map(|new| reader.encode(new).unwrap()), 1);
    assert_eq!(reader.decode::<New>(old[0]).unwrap(), news[0]);
    race.add_reader(("current", "tuplewire"), current, |message| reader.decode::<New>(message).unwrap());
    race.add_reader(("current", "tuplewire without history"), current, |message| {
        forgetful.decode::<New>(message).unwrap()
    });
    race.add_reader(("old", "tuplewire"), old, |message| reader.decode::<New>(message).unwrap());
    race.add_reader(("old", "tuplewire, also reordered and widened"), old, |message| {
        reordered.decode::<Reordered>(message).unwrap()
    });
}

fn add_avro(race: &mut Race, olds: &[Old], news: &[New]) {
    let old = forever(avro_schema(r#"{"name": "legacy", "type": "long"}"#, ""));
    let email = r#", {"name": "email", "type": ["null", "string"], "default": null}"#;
    let new = forever(avro_schema(r#"{"name": "score", "type": "long", "default": 0}"#, email));
    let writer = GenericDatumWriter::builder(old).build().unwrap();
    let reader = GenericDatumReader::builder(old).reader_schema(new).build().unwrap();
    let messages = packed(olds.iter().map(|old| writer.write_ser_to_vec(old).unwrap()), 1);
    let read =
        move |mut message: &[u8]| apache_avro::from_value::<New>(&reader.read_value(&mut message).unwrap()).unwrap();
    assert_eq!(read(messages[0]), news[0]);
    race.add_reader(("old", "Avro"), messages, read);
}

fn add_fory(race: &mut Race, olds: &[Old], news: &[New]) {
    let [mut writer, mut reader] = [(); 2].map(|()| fory::Fory::builder().xlang(false).compatible(true).build());
    writer.register::<Old>(100).unwrap();
    reader.register::<New>(100).unwrap();
    let messages = packed(olds.iter().map(|old| writer.serialize(old).unwrap()), 1);
    assert_eq!(reader.deserialize::<New>(messages[0]).unwrap(), news[0]);
    race.add_reader(("old", "Fory"), messages, move |message| reader.deserialize::<New>(message).unwrap());
}

/// A megabyte at the bottom of a chain whose two fields have swapped places, so that every level must move it.
fn deep_reordering() {
    #[derive(tuplewire::Codec)]
    #[codec(name = "Node")]
    struct Before {
        inner: Option<Box<Before>>,
        data: Vec<u8>,
    }
    #[derive(tuplewire::Codec)]
    #[codec(name = "Node")]
    struct After {
        data: Vec<u8>,
        inner: Option<Box<After>>,
    }
    let writer = Registry::builder().register::<Before>().build().unwrap();
    let lock = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    tuplewire::check::Check::new(&writer).lock_mode(tuplewire::check::LockMode::Update).assert(&lock);
    let reader = forever(Registry::builder().register::<After>().history_file(&lock).build().unwrap());
    let mut race = Race::default();
    for (name, depth) in [("shallow", 1), ("deep", 120)] {
        let bottom = Before { inner: None, data: vec![7; 1 << 20] };
        let chain = (1..depth).fold(bottom, |inner, _| Before { inner: Some(Box::new(inner)), data: vec![1] });
        let messages = packed([writer.encode(&chain).unwrap()], 1);
        race.add_reader((name, "tuplewire"), messages, |message| reader.decode::<After>(message).unwrap());
    }
    let ratio = race.run().ratio(("deep", "tuplewire"), ("shallow", "tuplewire"));
    println!("\nA reordered megabyte takes {ratio:.1} times as long 120 levels deep as one level deep.");
}

fn main() {
    let random = &mut fastrand::Rng::with_seed(1);
    let olds = (0..RECORDS).map(|_| {
        let tags = (0..random.u8(0..=4)).map(|_| letters(random, 2..=10)).collect();
        Old { age: random.i32(1..=90), name: letters(random, 3..=12), legacy: random.i64(0..100_000), tags }
    });
    let olds: Vec<_> = olds.collect();
    let news: Vec<_> = olds
        .iter()
        .map(|old| New { age: old.age, name: old.name.clone(), score: 0, tags: old.tags.clone(), email: None })
        .collect();
    let mut race = Race::default();
    [add_tuplewire, add_avro, add_fory].into_iter().for_each(|add| add(&mut race, &olds, &news));
    let times = race.run();
    println!("| Message | Reader | ns | Over a current message |\n|---|---|--:|--:|");
    for &entrant in times.0.keys() {
        println!(
            "| {} | {} | {:.0} | {:.2} |",
            entrant.0,
            entrant.1,
            times.of(entrant),
            times.ratio(entrant, ("current", "tuplewire"))
        );
    }
    deep_reordering();
}
