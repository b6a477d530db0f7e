//! Values whose type is known only at run time.

use std::any::{Any, TypeId};
use std::hint::black_box;

use serde::de::DeserializeOwned;
use tuplewire::{Registry, Value};

use crate::data::{Person, Word};
use codecs::field::Field;
use codecs::peers::Borrowed;

#[typetag::serde]
pub trait Tagged: Any {}

#[typetag::serde]
impl Tagged for Word {}

#[typetag::serde]
impl Tagged for Person {}

trait Erased: Any + erased_serde::Serialize {}

impl<T: Any + serde::Serialize> Erased for T {}

type Read = fn(&mut dyn erased_serde::Deserializer) -> erased_serde::Result<Box<dyn Any>>;

fn holds<'a, T: PartialEq>(records: &'a [T], values: impl Iterator<Item = Option<&'a T>>) -> bool {
    values.eq(records.iter().map(Some))
}

/// Every contender's values are boxed one by one, as a `Value` is.
pub fn add<T: Tagged + serde::Serialize + DeserializeOwned + Clone + PartialEq + Send>(
    field: &mut Field,
    records: &'static [T],
) {
    let is_first = |value: &dyn Any| assert!(value.downcast_ref() == records.first());

    let registry = &*Box::leak(Box::new(Registry::builder().linked().build().unwrap()));
    let values = &*Vec::from_iter(records.iter().cloned().map(Value::new)).leak();
    let messages = field.prepared_writer(
        ("encode_any", "tuplewire"),
        values,
        move || holds(records, values.iter().map(Value::downcast_ref)),
        |value, out| registry.encode_any_into(value, out).unwrap(),
    );
    is_first(registry.decode_any(messages[0]).unwrap().downcast_ref::<T>().unwrap());
    field.race.add_reader(("decode_any", "tuplewire"), messages, |message| registry.decode_any(message).unwrap());

    let values = &*Vec::from_iter(records.iter().map(|record| Box::new(record.clone()) as Box<dyn Tagged>)).leak();
    let messages = field.prepared_writer(
        ("encode_any", "typetag"),
        values,
        move || holds(records, values.iter().map(|value| (&**value as &dyn Any).downcast_ref())),
        |value, out| postcard::serialize_with_flavor(value, Borrowed(out)).unwrap(),
    );
    let read = |message| postcard::from_bytes::<Box<dyn Tagged>>(message).unwrap();
    is_first(&*read(messages[0]));
    field.race.add_reader(("decode_any", "typetag"), messages, read);

    let ids = black_box(foldhash::HashMap::from_iter([(TypeId::of::<()>(), 0u32), (TypeId::of::<T>(), 1)]));
    let readers: [Read; 2] =
        black_box([|_| Ok(Box::new(())), |input| Ok(Box::new(erased_serde::deserialize::<T>(input)?))]);
    let values = &*Vec::from_iter(records.iter().map(|record| Box::new(record.clone()) as Box<dyn Erased>)).leak();
    let messages = field.prepared_writer(
        ("encode_any", "erased-serde"),
        values,
        move || holds(records, values.iter().map(|value| (&**value as &dyn Any).downcast_ref())),
        move |value, out| {
            let tagged = (ids[&(&**value as &dyn Any).type_id()], &**value as &dyn erased_serde::Serialize);
            postcard::serialize_with_flavor(&tagged, Borrowed(out)).unwrap();
        },
    );
    let read = move |message| {
        let (id, body) = postcard::take_from_bytes::<usize>(message).unwrap();
        readers[id](&mut <dyn erased_serde::Deserializer>::erase(&mut postcard::Deserializer::from_bytes(body)))
            .unwrap()
    };
    is_first(&*read(messages[0]));
    field.race.add_reader(("decode_any", "erased-serde"), messages, read);
}
