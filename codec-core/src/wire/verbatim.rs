//! Types whose memory is their bytes on the wire, so that a list of them is one copy.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::Plain;

/// Says whether a `T` consists of little-endian numbers at their full width, in their order on the wire, and of nothing
/// else. It then has no padding, and any bytes are a value.
pub struct Verbatim<T: ?Sized>(bool, PhantomData<fn(&T) -> &T>);

impl<T: ?Sized> Verbatim<T> {
    /// It does not.
    pub const NO: Self = Self(false, PhantomData);

    /// The size of the type, if it does.
    pub const fn size(self) -> Option<usize>
    where
        T: Sized,
    {
        if self.0 { Some(size_of::<T>()) } else { None }
    }
}

impl<T: Plain> Verbatim<T> {
    pub(crate) const NUMBER: Self = Self(cfg!(target_endian = "little") || size_of::<T>() == 1, PhantomData);
}

impl<T> Verbatim<T> {
    /// Gives `field` back, and compiles only if it is about the type that the closure reaches.
    pub const fn of_field<Owner>(_: fn(&Owner) -> *const T, field: Self) -> Self {
        field
    }

    /// The work of [`verbatim`].
    ///
    /// # Safety
    /// Each pair is the offset of a field of the struct or tuple `T`, and what [`size`](Self::size) says of its type.
    pub const unsafe fn of_fields(mut fields: &[(usize, Option<usize>)]) -> Self {
        let mut end = 0;
        while let [(offset, Some(size)), rest @ ..] = fields
            && (*offset == end || *size == 0)
        {
            end += *size;
            fields = rest;
        }
        Self(fields.is_empty() && end == size_of::<T>() && end > 0, PhantomData)
    }

    pub(crate) const fn array<const N: usize>(self) -> Verbatim<[T; N]> {
        Verbatim(self.0 && N > 0, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn bytes_of(self, items: &[T]) -> Option<&[u8]> {
        // SAFETY: there is no padding, so every byte is initialised.
        self.0.then(|| unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) })
    }

    /// Appends the values in `bytes`, if the type is verbatim.
    #[inline(always)]
    pub(crate) fn extend(self, items: &mut Vec<T>, bytes: &[u8]) -> bool {
        if self.0 {
            let count = bytes.len() / size_of::<T>();
            let places = &mut items.spare_capacity_mut()[..count];
            // SAFETY: both sides hold `count` values' worth of bytes, and any bytes are a value.
            unsafe {
                std::ptr::copy_nonoverlapping(bytes.as_ptr(), places.as_mut_ptr().cast(), size_of_val(places));
                items.set_len(items.len() + count);
            }
        }
        self.0
    }
}

/// Works out a [`Verbatim`] for `Self` from its fields in their order on the wire, each with the `Verbatim` of its type.
#[doc(hidden)]
#[macro_export]
macro_rules! __verbatim {
    ($($member:tt: $field:expr),*) => {{
        let __tw_fields = [$((
            ::core::mem::offset_of!(Self, $member),
            $crate::__Verbatim::of_field(
                |__tw_owner: &Self| {
                    // Safe code can take the address of a union's field, but cannot name it like this.
                    let _ = __tw_owner.$member;
                    &raw const __tw_owner.$member
                },
                $field,
            )
            .size(),
        )),*];
        // SAFETY: each size is that of its field's own type, as `of_field` proves.
        unsafe { $crate::__Verbatim::<Self>::of_fields(&__tw_fields) }
    }};
}
pub use __verbatim as verbatim;

#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! is_verbatim {
        ($fields:tt in $($member:tt),*) => {{
            #[allow(dead_code)]
            #[repr(C)]
            struct Subject $fields;
            impl Subject {
                const VERBATIM: Verbatim<Self> = __verbatim!($($member: Verbatim::NUMBER),*);
            }
            Subject::VERBATIM.size().is_some()
        }};
    }

    #[test]
    fn padding_another_order_or_a_missing_field_rules_it_out() {
        assert!(is_verbatim!((f32, f32) in 0, 1));
        assert!(!is_verbatim!((f32, f32) in 1, 0));
        assert!(!is_verbatim!((f32, f32) in 0));
        assert!(!is_verbatim!((u8, f32) in 0, 1));
        assert!(!is_verbatim!((f32, u8) in 0, 1));
    }

    #[test]
    fn values_are_copied_from_any_alignment() {
        let pairs = || Verbatim::<f32>::NUMBER.array::<2>();
        let bytes = [&[9], pairs().bytes_of(&[[1.0, 2.0], [3.0, 4.0]]).unwrap()].concat();
        let mut items = Vec::with_capacity(2);
        assert!(pairs().extend(&mut items, &bytes[1..]));
        assert_eq!(items, [[1.0, 2.0], [3.0, 4.0]]);
    }
}
