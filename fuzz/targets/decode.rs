//! Any bytes as a message of any type or version.
#![no_main]

use std::collections::HashMap;
use std::sync::LazyLock;

use tuplewire::{Codec, CodecFor, Limits, Reader, Registry, Result, Writer};
use tuplewire_fuzz::Any;

/// A later version of the examples' person, whose lock file is the history.
#[derive(Codec)]
struct Person {
    #[codec(default)]
    tags: Vec<String>,
    age: Option<i64>,
    #[codec(alias = "name")]
    full_name: String,
}

#[derive(Codec)]
enum Others {
    Compact(#[codec(serde)] HashMap<String, Any>),
    Described(#[codec(serde(self_describing))] Vec<Option<String>>),
    ByHand(#[codec(with = Halves)] u32),
    Fixed(#[codec(fixed)] Vec<u64>, #[codec(fixed)] [i16; 2]),
    Empty(Vec<()>, indexmap::IndexSet<u8>),
}

struct Halves;

impl CodecFor<u32> for Halves {
    fn encode(number: &u32, out: &mut Writer) -> Result<()> {
        out.put(&((number >> 16) as u16, *number as u16))
    }

    fn decode(input: &mut Reader) -> Result<u32> {
        input.get().map(|(high, low): (u16, u16)| u32::from(high) << 16 | u32::from(low))
    }
}

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let builder = Registry::builder().linked().register::<Any>().limits(Limits::new().max_allocation(16 << 20));
    builder.history(include_str!("../../examples/evolution/codec.lock")).build().unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tuplewire::check::fuzz(&REGISTRY, bytes);
    let _ = tuplewire::from_slice::<(&str, Vec<&[u8]>, u64)>(bytes);
});
