//! Refuses to go deeper before the thread's stack runs out.
//!
//! The depth limit counts levels, and what a level takes depends on the type and on the build. So wherever a value can
//! hold another of its kind, and at each level of a large value, the stack pointer is compared with the end of the stack.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;

use crate::{Error, ErrorKind, Result};

/// How many copies of a value may go onto the stack between two checks. A debug build keeps every temporary apart.
const COPIES: usize = if cfg!(debug_assertions) { 14 } else { 6 };

/// An eighth of the stack, up to this, is kept for the frames of one level that do not grow with its value.
const MAX_RESERVE: usize = 256 << 10;

/// The reserve has room for the copies of a value up to this size.
const SMALL_VALUE: usize = 512;

thread_local! {
    /// The address at which the reserve starts. Until it is known, it is one that no check passes.
    static FLOOR: Cell<usize> = const { Cell::new(usize::MAX) };
    /// The lowest address of the stack.
    static END: Cell<usize> = const { Cell::new(0) };
}

/// Checks that there is room for one more level, which holds a value of `value_size` bytes.
///
/// # Errors
/// If there is not.
#[inline(always)]
pub fn ensure_stack(value_size: usize) -> Result<()> {
    let needed = value_size.saturating_mul(COPIES);
    if stack_pointer().saturating_sub(FLOOR.get()) > needed { Ok(()) } else { check_against_bounds(needed) }
}

/// Checks that there is room for the parts of a `T`, if that is large.
#[inline(always)]
pub(crate) fn ensure_room_inside<T>() -> Result<()> {
    if const { size_of::<T>() <= SMALL_VALUE } { Ok(()) } else { ensure_stack(size_of::<T>()) }
}

/// Runs `read`, which holds a `T` on the stack, if there is room for that.
#[inline(always)]
pub(crate) fn with_room_for<T, R>(read: impl FnOnce() -> Result<R>) -> Result<R> {
    ensure_stack(size_of::<T>())?;
    if const { size_of::<T>() <= SMALL_VALUE } { read() } else { in_own_frame(read) }
}

/// A function takes all of its frame when it starts, so a large value must not be inlined into the one that checks.
#[inline(never)]
fn in_own_frame<R>(read: impl FnOnce() -> R) -> R {
    read()
}

#[inline(always)]
fn stack_pointer() -> usize {
    let local = std::mem::MaybeUninit::<u8>::uninit();
    local.as_ptr().addr()
}

#[cold]
#[inline(never)]
fn check_against_bounds(needed: usize) -> Result<()> {
    if FLOOR.get() == usize::MAX {
        let stack = bounds().unwrap_or(0..0);
        END.set(stack.start);
        FLOOR.set(stack.start + (stack.len() / 8).min(MAX_RESERVE));
    }
    let here = stack_pointer();
    // A coroutine runs on a stack of its own, of which nothing is known.
    if here < END.get() || here.saturating_sub(FLOOR.get()) > needed {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Limit,
        "the value needs more stack than this thread has left; keep its large arrays in a `Vec`, flatten it, \
         or use a thread with a larger `stack_size`",
    ))
}

/// The addresses of this thread's stack.
#[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
fn bounds() -> Option<Range<usize>> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let mut start = std::ptr::null_mut();
    let mut size = 0;
    // SAFETY: every pointer is to a local. The attributes are read and destroyed only if they were initialised.
    let status = unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let status = libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        status
    };
    (status == 0).then(|| start.addr()..start.addr() + size)
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(miri))))]
fn bounds() -> Option<Range<usize>> {
    None
}
