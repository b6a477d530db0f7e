//! The size and time of one person by the derive, by a hand-written codec and by the serde fallback.
//! Run it with `--release`.

use std::collections::LinkedList;
use std::hint::black_box;
use std::time::Instant;

use tuplewire::{Codec, CodecFor, Reader, Registry, Result, Serde, Writer};

const ROUNDS: u32 = 100_000;

#[derive(Codec, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Student {
    name: String,
}

#[derive(Codec, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Person {
    age: u32,
    student: Student,
    array_list: Vec<String>,
    linked_list: LinkedList<String>,
}

struct PersonCodec;

#[tuplewire::codec(carries(age, student, array_list, linked_list))]
impl CodecFor<Person> for PersonCodec {
    fn encode(person: &Person, out: &mut Writer) -> Result<()> {
        out.put(&(person.age, &person.student, &person.array_list, &person.linked_list))
    }

    fn decode(input: &mut Reader) -> Result<Person> {
        Ok(Person { age: input.get()?, student: input.get()?, array_list: input.get()?, linked_list: input.get()? })
    }
}

fn nanoseconds<T>(mut work: impl FnMut() -> Result<T>) -> Result<u128> {
    let start = Instant::now();
    for _ in 0..ROUNDS {
        work().map(|outcome| drop(black_box(outcome)))?;
    }
    Ok((start.elapsed() / ROUNDS).as_nanos())
}

fn main() -> Result<()> {
    let person = Person {
        age: 100,
        student: Student { name: "xiaoxi".to_owned() },
        array_list: vec!["ArrayList中的xiaoxi".to_owned()],
        linked_list: ["linkedList中的xiaoxi".to_owned()].into(),
    };
    let ways = [
        ("derived", Registry::builder().register::<Person>()),
        ("hand-written", Registry::builder().register_with::<Person, PersonCodec>()),
        ("fallback", Registry::builder().register_with::<Person, Serde>().allow_fallback::<Person>()),
    ];
    println!("{:<12} {:>5} {:>9} {:>9}", "way", "bytes", "encode ns", "decode ns");
    for (name, registry) in ways {
        let registry = registry.build()?;
        let message = registry.encode(&person)?;
        assert_eq!(registry.decode::<Person>(&message)?, person);
        let encode = nanoseconds(|| registry.encode(black_box(&person)))?;
        let decode = nanoseconds(|| registry.decode::<Person>(black_box(&message)))?;
        println!("{name:<12} {:>5} {encode:>9} {decode:>9}", message.len());
    }
    Ok(())
}
