//! Containers of adapters, which mirror containers of values. They charge the limits for what the reader builds.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use super::leaves::without_conversions;
use super::{Adapter, Via};
use crate::codec::{Describer, get, put};
use crate::schema::Shape;
use crate::stack::{ensure_room_inside, with_room_for};
use crate::types::{COUNTERS, Duplicates, read_unique, write_entries};
use crate::wire::{Source, Writer};
use crate::{Codec, Decode, Result};

/// A value with the codec of its adapter, and with its own size.
struct Arrived<T, A>(T, PhantomData<A>);

/// The same for a value that is being sent.
struct Sent<'a, T, A>(&'a T, PhantomData<A>);

fn sent<T, A>(value: &T) -> Sent<'_, T, A> {
    Sent(value, PhantomData)
}

macro_rules! codecs {
    ($($holder:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, A: Via<T>> Codec for $holder {
            const EMPTY: bool = A::EMPTY;

            fn describe(describer: &mut Describer<'_>) -> Shape {
                A::describe(describer)
            }

            #[inline]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                A::write(&self.0, out)
            }
        }
    )*};
}
codecs!(Arrived<T, A>, Sent<'_, T, A>);

#[diagnostic::do_not_recommend]
impl<'de, T, A: Via<T>> Decode<'de> for Arrived<T, A> {
    #[inline]
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        A::read(input).map(|value| Self(value, PhantomData))
    }
}

/// `$like` has the shape of the container.
macro_rules! container {
    (
        [$($generics:tt)*] $adapter:ty => $subject:ty, like $like:ty,
        write: |$value:ident, $out:ident| $write:expr,
        read: |$input:ident| $read:expr $(,)?
    ) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Via<$subject> for $adapter {
            const EMPTY: bool = <$like>::EMPTY;

            fn describe(describer: &mut Describer<'_>) -> Shape {
                describer.of::<$like>()
            }

            #[inline]
            fn write($value: &$subject, $out: &mut Writer<'_>) -> Result<()> {
                $write
            }

            #[inline]
            fn read($input: &mut Source<'_, '_>) -> Result<$subject> {
                $read
            }
        }
    };
}

container! {
    [T, A: Via<T>] Option<A> => Option<T>, like Option<Arrived<T, A>>,
    write: |value, out| value.as_ref().map(sent::<T, A>).write_wire(out),
    read: |input| Ok(Option::<Arrived<T, A>>::read(input)?.map(|item| item.0)),
}

container! {
    [T, A: Via<T>, const N: usize] [A; N] => [T; N], like [Arrived<T, A>; N],
    write: |items, out| out.each(items.iter().map(sent::<T, A>)),
    read: |input| Ok(<[Arrived<T, A>; N]>::read(input)?.map(|item| item.0)),
}

container! {
    [T, E, A: Via<T>, B: Via<E>] Result<A, B> => Result<T, E>, like Result<Arrived<T, A>, Arrived<E, B>>,
    write: |value, out| value.as_ref().map(sent::<T, A>).map_err(sent::<E, B>).write_wire(out),
    read: |input| Ok(Result::<Arrived<T, A>, Arrived<E, B>>::read(input)?.map(|ok| ok.0).map_err(|error| error.0)),
}

/// `overhead` is what the sequence allocates beside its items: once, and for each item.
#[inline]
fn write_items<'a, T: 'a, A: Via<T>>(
    items: impl ExactSizeIterator<Item = &'a T>,
    (once, each): (usize, usize),
    out: &mut Writer<'_>,
) -> Result<()> {
    out.count::<Arrived<T, A>>(items.len())?;
    out.budget.charge(1, once + items.len() * each)?;
    out.each(items.map(sent::<T, A>))
}

#[inline]
fn read_items<T, A: Via<T>, C: FromIterator<T>>((once, each): (usize, usize), input: &mut Source<'_, '_>) -> Result<C> {
    let count = input.count::<Arrived<T, A>>()?;
    input.budget.charge(1, once + count * each)?;
    let items = Arrived::<T, A>::read_vec(input, count)?;
    with_room_for::<T, _>(|| Ok(items.into_iter().map(|item| item.0).collect()))
}

macro_rules! sequences {
    ($([$($bounds:tt)*] $adapter:ty => $subject:ty, $overhead:expr;)*) => {$(
        container! {
            [T: $($bounds)*, A: Via<T>] $adapter => $subject, like Vec<Arrived<T, A>>,
            write: |items, out| write_items::<T, A>(items.iter(), $overhead, out),
            read: |input| read_items::<T, A, _>($overhead, input),
        }
    )*};
}

sequences! {
    [] Vec<A> => Vec<T>, (0, 0);
    [] VecDeque<A> => VecDeque<T>, (0, 0);
    [] LinkedList<A> => LinkedList<T>, (0, 2 * size_of::<usize>());
    [Ord] BinaryHeap<A> => BinaryHeap<T>, (0, 0);
    [] Box<[A]> => Box<[T]>, (0, 0);
    [] Rc<[A]> => Rc<[T]>, (COUNTERS, 0);
    [] Arc<[A]> => Arc<[T]>, (COUNTERS, 0);
}

#[cfg(feature = "smallvec")]
container! {
    [T, A: Via<T>, const N: usize] smallvec::SmallVec<[A; N]> => smallvec::SmallVec<[T; N]>, like Vec<Arrived<T, A>>,
    write: |items, out| write_items::<T, A>(items.iter(), (0, 0), out),
    read: |input| read_items::<T, A, _>((0, 0), input),
}

/// The adapter of a hash container leaves the hasher out.
macro_rules! keyed {
    ($set:ident, $map:ident, [$($bounds:tt)*] $(, $hasher:ident)?) => {
        container! {
            [T: $($bounds)*, A: Via<T> $(, $hasher: BuildHasher + Default)?] $set<A> => $set<T $(, $hasher)?>,
            like BTreeSet<Arrived<T, A>>,
            write: |set, out| {
                write_entries::<Arrived<T, A>, ()>(set.iter().map(|item| (sent::<T, A>(item), ())), out)
            },
            read: |input| {
                let insert = |set: &mut $set<T $(, $hasher)?>, item: Arrived<T, A>, ()| set.insert(item.0);
                read_unique(input, Duplicates::Merge, |_| Default::default(), insert)
            },
        }

        container! {
            [K: $($bounds)*, V, A: Via<K>, B: Via<V> $(, $hasher: BuildHasher + Default)?] $map<A, B> => $map<K, V $(, $hasher)?>,
            like BTreeMap<Arrived<K, A>, Arrived<V, B>>,
            write: |map, out| {
                let entries = map.iter().map(|(key, value)| (sent::<K, A>(key), sent::<V, B>(value)));
                write_entries::<Arrived<K, A>, Arrived<V, B>>(entries, out)
            },
            read: |input| {
                let insert = |map: &mut $map<K, V $(, $hasher)?>, key: Arrived<K, A>, value: Arrived<V, B>| {
                    map.insert(key.0, value.0).is_none()
                };
                read_unique(input, Duplicates::Refuse, |_| Default::default(), insert)
            },
        }
    };
}

keyed!(BTreeSet, BTreeMap, [Ord]);
keyed!(HashSet, HashMap, [Hash + Eq], S);

#[cfg(feature = "indexmap")]
mod index {
    use indexmap::{IndexMap, IndexSet};

    use super::*;

    keyed!(IndexSet, IndexMap, [Hash + Eq], S);
}

#[cfg(feature = "hashbrown")]
mod brown {
    use hashbrown::{HashMap, HashSet};

    use super::*;

    keyed!(HashSet, HashMap, [Hash + Eq], S);
}

#[inline]
fn write_pointee<T, A: Via<T>>(value: &T, overhead: usize, out: &mut Writer<'_>) -> Result<()> {
    out.budget.charge(1, overhead + size_of::<T>())?;
    with_room_for::<(), _>(|| A::write(value, out))
}

#[inline]
fn read_pointee<T, A: Via<T>, P: From<T>>(overhead: usize, input: &mut Source<'_, '_>) -> Result<P> {
    input.budget.charge(1, overhead + size_of::<T>())?;
    with_room_for::<T, _>(|| A::read(input).map(P::from))
}

macro_rules! shared {
    ($($pointer:ident)*) => {$(
        container! {
            [T, A: Via<T>] $pointer<A> => $pointer<T>, like Arrived<T, A>,
            write: |value, out| write_pointee::<T, A>(value, COUNTERS, out),
            read: |input| read_pointee::<T, A, _>(COUNTERS, input),
        }
    )*};
}
shared!(Rc Arc);

#[doc(hidden)]
impl<T, A: Via<T>> Adapter<Box<T>> for Box<A> {
    without_conversions!(Box<T>);

    const IS_EMPTY: bool = A::EMPTY;

    fn describe_adapted(describer: &mut Describer<'_>) -> Shape {
        A::describe(describer)
    }

    #[inline]
    fn write_adapted(value: &Box<T>, out: &mut Writer<'_>) -> Result<()> {
        write_pointee::<T, A>(value, 0, out)
    }

    #[inline]
    fn read_adapted(input: &mut Source<'_, '_>) -> Result<Box<T>> {
        read_pointee::<T, A, _>(0, input)
    }
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($item:ident $adapter:ident $index:tt)*] $next:ident $next_adapter:ident $next_index:tt $($rest:tt)*) => {
        tuples!(@one $($item $adapter $index)* $next $next_adapter $next_index);
        tuples!([$($item $adapter $index)* $next $next_adapter $next_index] $($rest)*);
    };
    (@one $($item:ident $adapter:ident $index:tt)*) => {
        container! {
            [$($item, $adapter: Via<$item>),*] ($($adapter,)*) => ($($item,)*), like ($(Arrived<$item, $adapter>,)*),
            write: |value, out| {
                $(put(out, &sent::<$item, $adapter>(&value.$index), concat!(".", $index))?;)*
                Ok(())
            },
            read: |input| {
                ensure_room_inside::<($($item,)*)>()?;
                Ok(($(get::<Arrived<$item, $adapter>>(input, concat!(".", $index))?.0,)*))
            },
        }
    };
}

tuples!([] T0 A0 0 T1 A1 1 T2 A2 2 T3 A3 3 T4 A4 4 T5 A5 5 T6 A6 6 T7 A7 7 T8 A8 8 T9 A9 9 T10 A10 10 T11 A11 11
    T12 A12 12 T13 A13 13 T14 A14 14 T15 A15 15);
