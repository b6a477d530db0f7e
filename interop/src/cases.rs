//! Seeded and edge values of every built-in, each with a neutral text that Java parses without a serializer.

use fastrand::Rng;
use tuplewire::kafka::{Headers, Properties, Result, Role, Serdes};

type Read = Box<dyn Fn(Option<&[u8]>) -> Result<String>>;

pub struct Case {
    /// The serde, a list's inner serde and the encoding.
    pub choice: String,
    pub text: String,
    pub bytes: Option<Vec<u8>>,
    /// Gives the neutral text of what our deserializer makes of some bytes.
    pub read: Read,
}

#[derive(Default)]
struct Cases(Vec<Case>);

impl Cases {
    fn add<T: 'static>(
        &mut self,
        choice: [&str; 3],
        values: Vec<T>,
        show: impl Fn(&T) -> String + Copy + 'static,
    ) -> Result<()> {
        let ([serde, inner, encoding], package) = (choice, "org.apache.kafka.common.serialization");
        let properties = Properties::from([("serializer.encoding", encoding), ("deserializer.encoding", encoding)])
            .set("value.serializer", format!("{package}.{serde}Serializer"))
            .set("value.deserializer", format!("{package}.{serde}Deserializer"))
            .set("default.list.value.serde.inner", format!("{package}.Serdes${inner}Serde"));
        let (serdes, text) = (Serdes::new(), move |value: Option<&T>| value.map_or("null".to_owned(), show));
        for value in values.iter().map(Some).chain([None]) {
            let bytes = serdes.serializer(&properties, Role::Value)?.serialize("topic", &mut Headers::new(), value)?;
            let deserializer = serdes.deserializer(&properties, Role::Value)?;
            let read: Read =
                Box::new(move |bytes| Ok(text(deserializer.deserialize("topic", &Headers::new(), bytes)?.as_ref())));
            self.0.push(Case { choice: choice.join(" "), text: text(value), bytes, read });
        }
        Ok(())
    }

    fn alone_and_in_lists<T: Clone + 'static>(
        &mut self,
        serde: &str,
        encoding: &str,
        values: Vec<T>,
        show: fn(&T) -> String,
    ) -> Result<()> {
        let random = &mut Rng::with_seed(2);
        let lists = (0..40).map(|length| {
            (0..length % 8).map(|_| random.choice(&values).cloned().filter(|_| random.u8(0..4) > 0)).collect()
        });
        let show_list = move |list: &Vec<Option<T>>| {
            list.iter().fold("list".to_owned(), |text, element| {
                format!("{text},{}", element.as_ref().map_or("null".to_owned(), show))
            })
        };
        self.add(["List", serde, encoding], lists.collect(), show_list)?;
        self.add([serde, "-", encoding], values, show)
    }
}

fn values<T, const N: usize>(edges: [T; N], mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let random = &mut Rng::with_seed(1);
    edges.into_iter().chain((0..100).map(|_| make(random))).collect()
}

pub fn hex_text(bytes: &(impl AsRef<[u8]> + ?Sized)) -> String {
    format!("x{}", hex::encode(bytes))
}

pub fn random_bytes(random: &mut Rng) -> Vec<u8> {
    (0..random.u8(0..40)).map(|_| random.u8(..)).collect()
}

pub fn all() -> Result<Vec<Case>> {
    let (mut cases, utf8) = (Cases::default(), "UTF-8");
    cases.alone_and_in_lists(
        "Short",
        utf8,
        values([0, -1, i16::MIN, i16::MAX], |random| random.i16(..)),
        i16::to_string,
    )?;
    cases.alone_and_in_lists(
        "Integer",
        utf8,
        values([0, -1, i32::MIN, i32::MAX], |random| random.i32(..)),
        i32::to_string,
    )?;
    cases.alone_and_in_lists(
        "Long",
        utf8,
        values([0, -1, i64::MIN, i64::MAX], |random| random.i64(..)),
        i64::to_string,
    )?;
    cases.alone_and_in_lists("Boolean", utf8, vec![false, true], bool::to_string)?;
    let floats =
        values([-0.0, f32::INFINITY, f32::MIN_POSITIVE, f32::from_bits(0xffc0_1234)], |random| random.f32() * 1e9);
    cases.alone_and_in_lists("Float", utf8, floats, |float| float.to_bits().to_string())?;
    let doubles = values([-0.0, f64::INFINITY, -f64::NAN], |random| f64::from_bits(random.u64(..)));
    cases.alone_and_in_lists("Double", utf8, doubles, |double| {
        if double.is_nan() { f64::NAN } else { *double }.to_bits().to_string()
    })?;
    let uuids = values([0, u128::MAX], |random| random.u128(..)).into_iter().map(uuid::Uuid::from_u128);
    cases.alone_and_in_lists("UUID", utf8, uuids.clone().collect(), ToString::to_string)?;
    cases.add(["UUID", "-", "UTF-16"], uuids.collect(), ToString::to_string)?;
    cases.add(["Void", "-", utf8], Vec::new(), |()| String::new())?;
    for serde in ["ByteArray", "ByteBuffer", "Bytes"] {
        cases.alone_and_in_lists(serde, utf8, values([vec![], vec![0xff; 300]], random_bytes), hex_text)?;
    }
    let unicode = ["UTF-8", "UTF-16", "UTF-16BE", "UTF-16LE"].map(|encoding| (encoding, char::MAX));
    for (encoding, highest) in unicode.into_iter().chain([("ISO-8859-1", 'ÿ'), ("US-ASCII", '\x7f')]) {
        let character = |random: &mut Rng| {
            let range = [highest, highest.min('鿿'), 'z'][random.usize(..3)];
            random.char(..=range)
        };
        let edges = [String::new(), "\0".to_owned(), '\u{feff}'.min(highest).to_string()];
        cases.alone_and_in_lists(
            "String",
            encoding,
            values(edges, |random| (0..random.u8(1..20)).map(|_| character(random)).collect()),
            hex_text,
        )?;
    }
    Ok(cases.0)
}
