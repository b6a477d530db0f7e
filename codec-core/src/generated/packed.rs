//! Reaches a field that may be in a packed struct.
//!
//! Safe code must choose between `&value.field`, which does not compile if the field may be
//! unaligned, and a copy, which does not compile unless it is `Copy`. A macro can tell neither.
#![allow(unsafe_code)]

/// Calls a closure with a reference to a struct's field, or to a copy of it. A field that is
/// neither `Copy` nor aligned gives `None`. [`Lacking`](crate::generated::Lacking) must be in scope.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_field {
    ($owner:expr, $member:tt, $then:expr) => {{
        let __tw_owner: &_ = $owner;
        // Safe code can take the address of a union's field, but cannot name it like this.
        let _ = __tw_owner.$member;
        let __tw_field = &raw const __tw_owner.$member;
        let __tw_is_copy = $crate::generated::Probe::pointee(__tw_field).pointee_is_copy();
        let __tw_then = $then;
        // SAFETY: the field is one of a struct that stays borrowed, and `is_copy` is true only for a `Copy` type.
        unsafe { $crate::generated::with_pointee(__tw_field, __tw_is_copy, __tw_then) }
    }};
}
pub use __with_field as with_field;

/// The work of [`with_field`].
///
/// # Safety
/// `field` points to a value that stays borrowed during the call, and `is_copy` is true only if `T` is `Copy`.
#[inline(always)]
pub unsafe fn with_pointee<T, R>(field: *const T, is_copy: bool, then: impl FnOnce(&T) -> R) -> Option<R> {
    if field.is_aligned() {
        // SAFETY: the field is initialised, borrowed and aligned.
        Some(then(unsafe { &*field }))
    } else if is_copy {
        // SAFETY: the field is initialised and borrowed, and it is `Copy`.
        Some(unsafe { with_copy(field, then) })
    } else {
        None
    }
}

/// Apart from [`with_pointee`], so that in a debug build an aligned field takes no stack for a copy.
///
/// # Safety
/// `field` points to a value of a `Copy` type.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn with_copy<T, R>(field: *const T, then: impl FnOnce(&T) -> R) -> R {
    // SAFETY: the field is initialised, and a `Copy` value may be duplicated.
    then(&unsafe { field.read_unaligned() })
}

#[cfg(test)]
mod tests {
    use crate::generated::Lacking as _;

    #[test]
    fn an_unaligned_field_is_reached_only_by_a_copy() {
        struct NotCopy(u32);
        #[repr(C, packed)]
        struct Packed(NotCopy, u8, NotCopy, u32);
        #[repr(align(4))]
        struct Aligned(Packed);
        let Aligned(packed) = &Aligned(Packed(NotCopy(1), 2, NotCopy(3), 4));
        assert_eq!(__with_field!(packed, 0, |field: &NotCopy| field.0), Some(1));
        assert_eq!(__with_field!(packed, 2, |field: &NotCopy| field.0), None);
        assert_eq!(__with_field!(packed, 3, u32::clone), Some(4));
    }
}
