//! Java's list serde. Every number in its framing is a big-endian `i32`.

use std::collections::BTreeSet;

use super::{Deserializer, Headers, Role, Serializer};
use crate::{Error, Properties, Result};

/// The indexes of the nulls, the count, and the other elements back to back.
const CONSTANT_SIZE: u8 = 0;

/// The count, and each element after its length, which is -1 for null.
const VARIABLE_SIZE: u8 = 1;

/// A `Vec<Option<T>>` as Java's `List`, whose elements go through the serde `S`.
///
/// Unlike Java, it refuses bytes after the last element.
#[derive(Clone, Copy, Debug, Default)]
pub struct ListSerde<S>(pub S);

impl<T, S: Serializer<T>> Serializer<Vec<Option<T>>> for ListSerde<S> {
    fn configure(&mut self, properties: &Properties, role: Role) -> Result<()> {
        self.0.configure(properties, role)
    }

    fn serialize(&self, topic: &str, headers: &mut Headers, list: Option<&Vec<Option<T>>>) -> Result<Option<Vec<u8>>> {
        let Some(list) = list else { return Ok(None) };
        let size = self.0.element_size();
        let mut bytes = vec![if size.is_some() { CONSTANT_SIZE } else { VARIABLE_SIZE }];
        if size.is_some() {
            let nulls = || (0..list.len()).filter(|&index| list[index].is_none());
            for number in [nulls().count()].into_iter().chain(nulls()) {
                put_number(&mut bytes, number)?;
            }
        }
        put_number(&mut bytes, list.len())?;
        for (index, element) in list.iter().enumerate() {
            let within = |error: Error| error.within(format_args!("element {index}"));
            let written = element
                .as_ref()
                .map_or(Ok(None), |element| self.0.serialize(topic, headers, Some(element)))
                .map_err(within)?;
            match (size, &written) {
                (Some(size), Some(written)) if written.len() != size => {
                    return Err(within(Error::custom(format_args!(
                        "Java reads {size} bytes, and it has {}",
                        written.len()
                    ))));
                }
                (Some(_), _) => {}
                (None, Some(written)) => put_number(&mut bytes, written.len())?,
                (None, None) => bytes.extend((-1i32).to_be_bytes()),
            }
            bytes.extend(written.unwrap_or_default());
        }
        Ok(Some(bytes))
    }

    fn close(&mut self) {
        self.0.close();
    }
}

impl<T, S: Deserializer<T>> Deserializer<Vec<Option<T>>> for ListSerde<S> {
    fn configure(&mut self, properties: &Properties, role: Role) -> Result<()> {
        self.0.configure(properties, role)
    }

    fn deserialize(&self, topic: &str, headers: &Headers, bytes: Option<&[u8]>) -> Result<Option<Vec<Option<T>>>> {
        let Some(mut rest) = bytes else { return Ok(None) };
        let size = match take(&mut rest, 1)?[0] {
            CONSTANT_SIZE => Some(
                self.0.element_size().ok_or_else(|| Error::custom("the list holds numbers or UUIDs, not this type"))?,
            ),
            VARIABLE_SIZE => None,
            other => return Err(Error::custom(format_args!("a list starts with 0 or 1, not {other}"))),
        };
        // No count reserves memory: each element uses up input, or the index of a null did.
        let null_count = if size.is_some() { take_count(&mut rest)? } else { 0 };
        let nulls: BTreeSet<_> = (0..null_count).map(|_| take_count(&mut rest)).collect::<Result<_>>()?;
        let mut list = Vec::new();
        for index in 0..take_count(&mut rest)? {
            let element = take_element(&mut rest, size, nulls.contains(&index));
            let element = element
                .and_then(|bytes| bytes.map_or(Ok(None), |bytes| self.0.deserialize(topic, headers, Some(bytes))));
            list.push(element.map_err(|error| error.within(format_args!("element {index}")))?);
        }
        if nulls.last().is_some_and(|&last| last >= list.len()) {
            return Err(Error::custom("the list has a null beyond its end"));
        }
        rest.is_empty()
            .then_some(Some(list))
            .ok_or_else(|| Error::custom(format_args!("{} bytes follow the list", rest.len())))
    }

    fn close(&mut self) {
        self.0.close();
    }
}

fn put_number(bytes: &mut Vec<u8>, number: usize) -> Result<()> {
    bytes.extend(i32::try_from(number).map_err(|_| Error::custom("the list is too large for Java"))?.to_be_bytes());
    Ok(())
}

fn take<'a>(rest: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    let left = rest.len();
    rest.split_off(..length)
        .ok_or_else(|| Error::custom(format_args!("the list is cut off: {length} bytes are needed, {left} are left")))
}

fn take_count(rest: &mut &[u8]) -> Result<usize> {
    let number = i32::from_be_bytes(take(rest, 4)?.as_chunks().0[0]);
    number.try_into().map_err(|_| Error::custom(format_args!("the list has the negative count or length {number}")))
}

fn take_element<'a>(rest: &mut &'a [u8], size: Option<usize>, is_listed_null: bool) -> Result<Option<&'a [u8]>> {
    let length = match size {
        Some(_) if is_listed_null => return Ok(None),
        Some(size) => size,
        None if rest.starts_with(&(-1i32).to_be_bytes()) => return take(rest, 4).map(|_| None),
        None => take_count(rest)?,
    };
    take(rest, length).map(Some)
}
