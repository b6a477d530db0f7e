//! Other crates' collections, which share the shapes of the standard ones.

#[cfg(feature = "bytes")]
mod bytes_codecs {
    use crate::codec::Describer;
    use crate::schema::Shape;
    use crate::wire::{Source, Writer};
    use crate::{Codec, Decode, Result};

    macro_rules! byte_buffers {
        ($($buffer:ty: $copy:expr),*) => {$(
            impl Codec for $buffer {
                fn describe(describer: &mut Describer<'_>) -> Shape {
                    describer.of::<[u8]>()
                }

                #[inline]
                fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                    self[..].write_wire(out)
                }
            }

            impl<'de> Decode<'de> for $buffer {
                #[inline]
                fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                    input.blob().map($copy)
                }
            }
        )*};
    }
    byte_buffers!(bytes::Bytes: Self::copy_from_slice, bytes::BytesMut: Self::from);
}

#[cfg(feature = "smallvec")]
mod smallvec_codecs {
    use smallvec::{Array, SmallVec};

    use crate::codec::Describer;
    use crate::schema::Shape;
    use crate::stack::with_room_for;
    use crate::wire::{Source, Writer};
    use crate::{Codec, Decode, Result};

    impl<A: Array<Item: Codec>> Codec for SmallVec<A> {
        fn describe(describer: &mut Describer<'_>) -> Shape {
            describer.of::<[A::Item]>()
        }

        #[inline]
        fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
            self.as_slice().write_wire(out)
        }
    }

    impl<'de, A: Array<Item: Decode<'de>>> Decode<'de> for SmallVec<A> {
        #[inline]
        fn read(input: &mut Source<'de, '_>) -> Result<Self> {
            match input.count::<A::Item>()? {
                count if count > A::size() => A::Item::read_vec(input, count).map(Self::from_vec),
                count => with_room_for::<Self, _>(|| (0..count).map(|index| input.item(index)).collect()),
            }
        }
    }
}

#[cfg(feature = "indexmap")]
mod indexmap_codecs {
    use std::hash::{BuildHasher, Hash};

    use indexmap::{IndexMap, IndexSet};

    use crate::codec::Describer;
    use crate::schema::Shape;
    use crate::types::{Duplicates, map_codec, read_unique, set_codec, write_pairs};
    use crate::wire::{Source, Writer};
    use crate::{Codec, Decode, Result};

    set_codec!(IndexSet<T, S>, [Hash + Eq], |count| Self::with_capacity_and_hasher(count, S::default()));
    map_codec!(IndexMap<K, V, S>, [Hash + Eq], |count| Self::with_capacity_and_hasher(count, S::default()));
}

#[cfg(feature = "hashbrown")]
mod hashbrown_codecs {
    use std::hash::{BuildHasher, Hash};

    use hashbrown::{HashMap, HashSet};

    use crate::codec::Describer;
    use crate::schema::Shape;
    use crate::types::{Duplicates, map_codec, read_unique, set_codec, write_pairs};
    use crate::wire::{Source, Writer};
    use crate::{Codec, Decode, Result};

    set_codec!(#[newcomer] HashSet<T, S>, [Hash + Eq], |count| Self::with_capacity_and_hasher(count, S::default()));
    map_codec!(#[newcomer] HashMap<K, V, S>, [Hash + Eq], |count| Self::with_capacity_and_hasher(count, S::default()));
}
