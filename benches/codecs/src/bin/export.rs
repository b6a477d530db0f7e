//! Writes the sets `person` and `order` for the benchmarks in other languages: one message in hex on each line, and a
//! lock file.

#[allow(dead_code)]
#[path = "../data.rs"]
mod data;

use std::fs;
use std::path::Path;

use fastrand::Rng;
use tuplewire::{Codec, Registry};

use crate::data::{Order, Person};

fn lines<T: Codec>(registry: &Registry, make: fn(&mut Rng) -> T) -> tuplewire::Result<String> {
    let random = &mut Rng::with_seed(1);
    (0..harness::RECORDS).map(|_| Ok(hex::encode(registry.encode(&make(random))?) + "\n")).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let directory = std::env::args().nth(1).ok_or("usage: export DIRECTORY")?;
    let directory = Path::new(&directory);
    let registry =
        Registry::builder().register::<Person>().register::<Order>().register::<(Person, Order)>().build()?;
    fs::write(directory.join("codec.lock"), registry.schema_text::<(Person, Order)>()?)?;
    fs::write(directory.join("person.hex"), lines(&registry, data::person)?)?;
    fs::write(directory.join("order.hex"), lines(&registry, data::order)?)?;
    Ok(())
}
