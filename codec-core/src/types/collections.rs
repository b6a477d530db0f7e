//! Sequences, sets and maps.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};

use crate::codec::{Describer, cautious_capacity};
use crate::error::Cause;
use crate::schema::Shape;
use crate::stack::{ensure_stack, with_room_for};
use crate::wire::{Source, Writer, invalid};
use crate::{Codec, Decode, Error, ErrorKind, Result};

impl<T: Codec> Codec for [T] {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        Shape::Seq(Box::new(describer.of::<T>()))
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.count::<T>(self.len())?;
        T::write_all(self, out)
    }
}

impl<'de: 'a, 'a> Decode<'de> for &'a [u8] {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        input.borrowed_blob()
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        <[T]>::describe(describer)
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        self.as_slice().write_wire(out)
    }
}

impl<'de, T: Decode<'de>> Decode<'de> for Vec<T> {
    #[inline(always)]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        let count = input.count::<T>()?;
        T::read_vec(input, count)
    }

    #[inline(always)]
    fn read_into(&mut self, input: &mut Source<'de, '_>) -> Result<()> {
        let count = input.count::<T>()?;
        T::read_vec_into(self, input, count)
    }
}

macro_rules! sequence_codecs {
    ($($sequence:ident [$($bounds:tt)*] $links:literal),*) => {$(
        impl<T: Codec> Codec for $sequence<T> {
            fn describe(describer: &mut Describer<'_>) -> Shape {
                <[T]>::describe(describer)
            }

            #[inline]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                out.count::<T>(self.len())?;
                out.budget.charge(self.len(), $links * size_of::<usize>())?;
                out.each(self)
            }
        }

        impl<'de, T: Decode<'de> + $($bounds)*> Decode<'de> for $sequence<T> {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                let count = input.count::<T>()?;
                input.budget.charge(count, $links * size_of::<usize>())?;
                let items = T::read_vec(input, count)?;
                with_room_for::<T, _>(|| Ok(Self::from_iter(items)))
            }
        }
    )*};
}
// Each with its bounds, and the pointers that it keeps beside an item.
sequence_codecs!(VecDeque [] 0, LinkedList [] 2, BinaryHeap [Ord] 0);

#[inline(always)]
pub(crate) fn write_pairs<'a, K: Codec + 'a, V: Codec + 'a>(
    pairs: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    out: &mut Writer<'_>,
) -> Result<()> {
    write_entries::<K, V>(pairs, out)
}

/// Writes the entries of a map whose reader builds a `K` and a `V` of each.
#[inline(always)]
pub(crate) fn write_entries<K: Codec, V: Codec>(
    pairs: impl ExactSizeIterator<Item = (impl Codec, impl Codec)>,
    out: &mut Writer<'_>,
) -> Result<()> {
    out.count::<(K, V)>(pairs.len())?;
    out.budget.charge_spare::<(K, V)>(pairs.len())?;
    ensure_stack(0)?;
    for (index, (key, value)) in pairs.enumerate() {
        key.write_wire(out).and_then(|()| value.write_wire(out)).map_err(|error| error.within_item(index))?;
    }
    Ok(())
}

/// What becomes of keys that differed for the writer, and are equal now that this version has dropped a part of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Duplicates {
    /// A set loses no more than the change has already counted.
    Merge,
    /// A map would have to choose between their values.
    Refuse,
}

/// Fills a map or set. `insert` says whether the key was new: a second one would be lost in silence.
#[inline(always)]
pub(crate) fn read_unique<'de, K: Decode<'de>, V: Decode<'de>, C>(
    input: &mut Source<'de, '_>,
    duplicates: Duplicates,
    with_capacity: impl FnOnce(usize) -> C,
    insert: impl Fn(&mut C, K, V) -> bool,
) -> Result<C> {
    let start = input.rest;
    let count = input.count::<(K, V)>()?;
    input.budget.charge_spare::<(K, V)>(count)?;
    let mut collection = with_capacity(cautious_capacity::<(K, V)>(input, count));
    if count == 0 {
        return Ok(collection);
    }
    // A B-tree moves an entry through several calls of its own, so it counts twice.
    with_room_for::<[(K, V); 2], _>(|| {
        for index in 0..count {
            let at = input.rest;
            if !insert(&mut collection, input.item(index)?, input.item(index)?) {
                let is_lossy = input.rewritten.is_some_and(|rewritten| rewritten.has_loss_in(start));
                duplicate_key(at, is_lossy, duplicates).map_err(|error| error.within_item(index))?;
            }
        }
        Ok(collection)
    })
}

#[cold]
#[inline(never)]
fn duplicate_key(at: &[u8], is_lossy: bool, duplicates: Duplicates) -> Result<()> {
    match (is_lossy, duplicates) {
        (false, _) => Err(invalid(at, "the same key occurs twice").caused_by(Cause::DuplicateKey)),
        (true, Duplicates::Merge) => Ok(()),
        (true, Duplicates::Refuse) => {
            let message = "two keys of the map are equal here, as this version lacks what told them apart; \
                           read the message with a version whose key has all the writer's fields and variants";
            Err(Error::new(ErrorKind::Incompatible, message).at(at))
        }
    }
}

macro_rules! set_codec {
    ($(#[$newcomer:ident])? $set:ident<T $(, $hasher:ident)?>, [$($bounds:tt)*], $with_capacity:expr) => {
        impl<T: Codec $(, $hasher)?> Codec for $set<T $(, $hasher)?> {
            fn describe(describer: &mut Describer<'_>) -> Shape {
                $(describer.$newcomer();)?
                Shape::Set(Box::new(describer.of::<T>()))
            }

            #[inline]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                write_pairs(self.iter().map(|item| (item, &())), out)
            }
        }

        impl<'de, T: Decode<'de> + $($bounds)* $(, $hasher: BuildHasher + Default)?> Decode<'de> for $set<T $(, $hasher)?> {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                read_unique(input, Duplicates::Merge, $with_capacity, |set: &mut Self, item, ()| set.insert(item))
            }
        }
    };
}

macro_rules! map_codec {
    ($(#[$newcomer:ident])? $map:ident<K, V $(, $hasher:ident)?>, [$($bounds:tt)*], $with_capacity:expr) => {
        impl<K: Codec, V: Codec $(, $hasher)?> Codec for $map<K, V $(, $hasher)?> {
            fn describe(describer: &mut Describer<'_>) -> Shape {
                $(describer.$newcomer();)?
                Shape::Map(Box::new(describer.of::<K>()), Box::new(describer.of::<V>()))
            }

            #[inline]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                write_pairs(self.iter(), out)
            }
        }

        impl<'de, K: Decode<'de> + $($bounds)*, V: Decode<'de> $(, $hasher: BuildHasher + Default)?> Decode<'de>
            for $map<K, V $(, $hasher)?>
        {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                let insert = |map: &mut Self, key, value| map.insert(key, value).is_none();
                read_unique(input, Duplicates::Refuse, $with_capacity, insert)
            }
        }
    };
}

#[cfg(any(feature = "hashbrown", feature = "indexmap"))]
pub(crate) use {map_codec, set_codec};

set_codec!(BTreeSet<T>, [Ord], |_| Self::new());
set_codec!(HashSet<T, S>, [Hash + Eq], |count| Self::with_capacity_and_hasher(count, S::default()));
map_codec!(BTreeMap<K, V>, [Ord], |_| Self::new());
map_codec!(HashMap<K, V, S>, [Hash + Eq], |count| Self::with_capacity_and_hasher(count, S::default()));
