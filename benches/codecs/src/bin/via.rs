//! `via = Text` beside the same conversions by hand, into and out of a plain `String`.

use std::fmt::Display;
use std::net::SocketAddr;
use std::str::FromStr;

use codecs::field::Field;
use fastrand::Rng;
use harness::{RECORDS, letters};
use tuplewire::Codec;
use tuplewire::via::Text;

#[derive(Codec, PartialEq)]
struct Adapted<T: Display + FromStr<Err: Display>>(#[codec(via = Text)] T);

#[derive(Codec)]
struct Plain(String);

fn race<T: Display + FromStr<Err: Display> + PartialEq + 'static>(name: &str, text: fn(&mut Rng) -> String) {
    let parse = |text: &str| Adapted(text.parse::<T>().unwrap_or_else(|why| panic!("{why}")));
    let (mut field, random) = (Field::default(), &mut Rng::with_seed(1));
    let records = &*Vec::from_iter((0..RECORDS).map(|_| parse(&text(random)))).leak();
    codecs::peers::tuplewire(&mut field, "via", records);
    let messages = field.writer(("encode", "by hand"), records, |record, out| {
        tuplewire::encode_into(&Plain(record.0.to_string()), out).unwrap()
    });
    field.reader("by hand", records, messages, move |message| {
        parse(&tuplewire::from_slice::<Plain>(message).unwrap().0)
    });
    let times = field.race.run();
    let [encode, decode] =
        ["encode", "decode"].map(|operation| times.ratio((operation, "via"), (operation, "by hand")));
    println!("| {name} | {encode:.2} | {decode:.2} |");
}

fn main() {
    println!("| `via = Text` / by hand | Encode | Decode |\n|---|--:|--:|");
    race::<url::Url>("`Url`", |random| {
        format!("https://{}.example/{}", letters(random, 3..=12), letters(random, 0..=150))
    });
    race::<SocketAddr>("`SocketAddr`", |random| format!("192.0.2.{}:{}", random.u8(..), random.u16(..)));
    race::<u64>("`u64`", |random| random.u64(..).to_string());
    race::<String>("`String`", |random| letters(random, 3..=40));
}
