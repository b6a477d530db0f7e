//! Atomics, which travel as the value that they hold at that moment.

use std::sync::atomic::{self, Ordering};

use super::twin::twin_codec;

macro_rules! atomic_codecs {
    ($($width:literal: $($atomic:ident as $plain:ty),*;)*) => {$($(
        #[cfg(target_has_atomic = $width)]
        twin_codec! {
            for atomic::$atomic as $plain,
            write: |value, out| value.load(Ordering::Relaxed).write_wire(out),
            read: |input| <$plain>::read(input).map(Self::new),
        }
    )*)*};
}

atomic_codecs! {
    "8": AtomicBool as bool, AtomicU8 as u8, AtomicI8 as i8;
    "16": AtomicU16 as u16, AtomicI16 as i16;
    "32": AtomicU32 as u32, AtomicI32 as i32;
    "64": AtomicU64 as u64, AtomicI64 as i64;
    "ptr": AtomicUsize as usize, AtomicIsize as isize;
}
