//! Each library through its safe APIs. Where it has several, all run and the fastest counts.

use std::hint::black_box;

use rkyv::rancor::Failure;
use serde::{Deserialize, Serialize};
use speedy::{LittleEndian, Readable, Writable};

use crate::field::{Field, Messages, Slab};

pub fn tuplewire<T: tuplewire::DecodeOwned + PartialEq>(
    field: &mut Field,
    name: &'static str,
    records: &'static [T],
) -> Messages {
    let messages = field.writer(("encode", name), records, |record, out| tuplewire::encode_into(record, out).unwrap());
    field.reader(name, records, messages, |message| tuplewire::from_slice(message).unwrap());
    let mut value: T = tuplewire::from_slice(messages[0]).unwrap();
    field.race.add_reader(("decode into", name), messages, move |message| {
        tuplewire::from_slice_into(message, black_box(&mut value)).unwrap();
    });
    messages
}

pub fn borrowed<View: tuplewire::Decode<'static> + Deserialize<'static>>(field: &mut Field, messages: Messages) {
    field
        .race
        .add_reader(("borrowed", "tuplewire"), messages, |message| tuplewire::from_slice::<View>(message).unwrap());
    field.race.add_reader(("borrowed", "postcard"), messages, |message| postcard::from_bytes::<View>(message).unwrap());
}

/// Postcard's own flavours take the `Vec` by value.
pub struct Borrowed<'a>(pub &'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Borrowed<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

pub fn postcard<T: Serialize + Deserialize<'static> + PartialEq>(field: &mut Field, records: &'static [T]) -> Messages {
    let entrant = ("encode", "postcard");
    field.writer(entrant, records, |record, out: &mut Slab| {
        out.fill(|room| postcard::to_slice(record, room).unwrap().len())
    });
    let messages =
        field.writer(entrant, records, |record, out| postcard::serialize_with_flavor(record, Borrowed(out)).unwrap());
    field.reader("postcard", records, messages, |message| postcard::from_bytes(message).unwrap());
    messages
}

pub fn bincode<T: bincode::Encode + bincode::Decode<()> + PartialEq>(field: &mut Field, records: &'static [T]) {
    fn with<T: bincode::Encode + bincode::Decode<()> + PartialEq>(
        field: &mut Field,
        records: &'static [T],
        config: impl bincode::config::Config + 'static,
    ) {
        let write = move |record: &T, out: &mut Slab| {
            out.fill(|room| bincode::encode_into_slice(record, room, config).unwrap())
        };
        let messages = field.writer(("encode", "bincode"), records, write);
        field.reader("bincode", records, messages, move |message| {
            bincode::decode_from_slice(message, config).unwrap().0
        });
    }
    with(field, records, bincode::config::standard());
    with(field, records, bincode::config::legacy());
}

pub fn bitcode<T: bitcode::Encode + bitcode::DecodeOwned + PartialEq>(field: &mut Field, records: &'static [T]) {
    let (mut writing, mut reading) = (bitcode::Buffer::new(), bitcode::Buffer::new());
    let messages = field.writer(("encode", "bitcode"), records, move |record, out: &mut Vec<u8>| {
        out.extend_from_slice(writing.encode(record))
    });
    field.reader("bitcode", records, messages, move |message| reading.decode(message).unwrap());
}

pub fn speedy<T: Writable<LittleEndian> + Readable<'static, LittleEndian> + PartialEq>(
    field: &mut Field,
    records: &'static [T],
) {
    field.writer(("encode", "speedy"), records, |record, out: &mut Vec<u8>| record.write_to_stream(out).unwrap());
    let messages = field.writer(("encode", "speedy"), records, |record, out: &mut Slab| {
        let size = record.bytes_needed().unwrap();
        out.fill(|room| record.write_to_buffer(&mut room[..size]).map(|()| size).unwrap());
    });
    field.reader("speedy", records, messages, |message| T::read_from_buffer(message).unwrap());
}

pub fn wincode<T>(field: &mut Field, records: &'static [T])
where
    T: wincode::SchemaWrite<wincode::config::DefaultConfig, Src = T>
        + wincode::SchemaRead<'static, wincode::config::DefaultConfig, Dst = T>
        + PartialEq,
{
    field.writer(("encode", "wincode"), records, |record, out: &mut Vec<u8>| {
        wincode::serialize_into(out, record).unwrap()
    });
    let messages = field.writer(("encode", "wincode"), records, |record, out: &mut Slab| {
        out.fill(|mut room| {
            let before = room.len();
            wincode::serialize_into(&mut room, record).unwrap();
            before - room.len()
        });
    });
    field.reader("wincode", records, messages, |message| wincode::deserialize::<T>(message).unwrap());
}

pub fn rkyv<T>(field: &mut Field, records: &'static [T])
where
    T: rkyv::Archive + PartialEq,
    T: for<'a, 'o> rkyv::Serialize<
            rkyv::api::high::HighSerializer<
                &'o mut rkyv::util::AlignedVec,
                rkyv::ser::allocator::ArenaHandle<'a>,
                Failure,
            >,
        >,
    T::Archived: for<'a> rkyv::bytecheck::CheckBytes<rkyv::api::high::HighValidator<'a, Failure>>,
    T::Archived: rkyv::Deserialize<T, rkyv::api::high::HighDeserializer<Failure>>,
{
    let mut arena = rkyv::ser::allocator::Arena::new();
    let messages = field.writer(("encode", "rkyv"), records, move |record, out: &mut rkyv::util::AlignedVec| {
        rkyv::api::high::to_bytes_in_with_alloc(record, out, arena.acquire()).unwrap();
    });
    field.reader("rkyv", records, messages, |message| rkyv::from_bytes(message).unwrap());
    field
        .race
        .add_reader(("in place", "rkyv"), messages, |message| rkyv::access::<T::Archived, Failure>(message).unwrap());
}

pub fn prost<T: prost::Message + Default + PartialEq>(field: &mut Field, records: &'static [T]) {
    let messages = field.writer(("encode", "prost"), records, |record, out: &mut Vec<u8>| record.encode(out).unwrap());
    field.reader("prost", records, messages, |message| T::decode(message).unwrap());
}

/// A macro, since Fory's bounds are not meant to be spelled out.
#[macro_export]
macro_rules! add_fory {
    ($field:expr, $records:expr, $($registered:ty),*) => {{
        let (mut fory, mut ids) = (::fory::Fory::builder().xlang(false).compatible(false).build(), 100..);
        $(fory.register::<$registered>(ids.next().unwrap()).unwrap();)*
        let fory = &*Box::leak(Box::new(fory));
        let messages = $field.writer(("encode", "fory"), $records, |record, out: &mut Vec<u8>| _ = fory.serialize_to(out, record).unwrap());
        $field.reader("fory", $records, messages, |message| fory.deserialize(message).unwrap());
    }};
}
