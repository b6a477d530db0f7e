//! `Mutex` and `RwLock`, which travel as what they hold.

use std::sync::{Mutex, RwLock, TryLockError, TryLockResult};
use std::thread;
use std::time::{Duration, Instant};

use super::named::unencodable;
use crate::codec::Describer;
use crate::schema::Shape;
use crate::wire::{Source, Writer};
use crate::{Codec, Decode, Result};

macro_rules! lock_codecs {
    ($($lock:ident by $attempt:ident),*) => {$(
        impl<T: Codec + ?Sized> Codec for $lock<T> {
            const EMPTY: bool = T::EMPTY;

            fn describe(describer: &mut Describer<'_>) -> Shape {
                describer.newcomer().of::<T>()
            }

            #[inline]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                let guard = acquire(stringify!($lock), || self.$attempt())?;
                T::write_wire(&guard, out)
            }
        }

        impl<'de, T: Decode<'de>> Decode<'de> for $lock<T> {
            #[inline]
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                T::read(input).map(Self::new)
            }
        }
    )*};
}
lock_codecs!(Mutex by try_lock, RwLock by try_read);

/// A lock that is held for longer is taken to be held by the sender itself, or by a thread that waits for the sender.
const PATIENCE: Duration = Duration::from_secs(5);

/// Most locks are free again sooner than a sleep would end.
const YIELDING: Duration = Duration::from_micros(200);

const PAUSE: Duration = Duration::from_micros(50);

/// The standard locks have no timeout and do not say who holds them, so to block on one could be to block forever.
fn acquire<Guard>(lock: &str, attempt: impl Fn() -> TryLockResult<Guard>) -> Result<Guard> {
    let mut busy_since = None;
    loop {
        match attempt() {
            Ok(guard) => return Ok(guard),
            Err(TryLockError::WouldBlock) => wait(lock, busy_since.get_or_insert_with(Instant::now).elapsed())?,
            Err(TryLockError::Poisoned(_)) => {
                return Err(unencodable(format_args!(
                    "the `{lock}` is poisoned, as a thread panicked while it held it; \
                     if its value is sound, call `clear_poison`"
                )));
            }
        }
    }
}

#[cold]
fn wait(lock: &str, waited: Duration) -> Result<()> {
    if waited >= PATIENCE {
        return Err(unencodable(format_args!(
            "the `{lock}` has stayed locked for {PATIENCE:?}; drop its guard before you send it, \
             and send no value that holds itself"
        )));
    }
    if waited < YIELDING {
        thread::yield_now()
    } else {
        thread::sleep(PAUSE)
    }
    Ok(())
}
