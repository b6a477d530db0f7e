//! State that standard types keep from serde. It is found here without `PartialEq` or `Debug`, which the sender
//! does not have for every type.
#![allow(unsafe_code)]

use std::any::{TypeId, type_name};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::marker::PhantomData;
use std::net::SocketAddrV6;
use std::ops::RangeInclusive;

/// A value that holds more than it tells serde.
#[derive(Clone, Copy)]
pub struct HiddenState {
    /// What serde leaves out.
    pub what: &'static str,
    /// Of the whole value.
    pub hash: u64,
}

impl HiddenState {
    #[inline]
    pub fn of<T: ?Sized>(value: &T) -> Option<Self> {
        // An optimised build works all of this out as it compiles. The size spares a debug build the bytes of a `Vec`.
        if size_of_val(value) < size_of::<RangeInclusive<u8>>() {
            return None;
        }
        let name = type_name::<T>();
        let name = name.strip_prefix("&").or(name.strip_prefix("alloc::boxed::Box<")).unwrap_or(name);
        if name.starts_with("core::ops::") || name.starts_with("core::net::") { Self::find(value) } else { None }
    }

    fn find<T: ?Sized>(value: &T) -> Option<Self> {
        let value = Erased { id: typeid::of::<T>(), address: std::ptr::from_ref(value).cast(), borrow: PhantomData };
        Self::in_known_type(value)
    }

    fn in_known_type(value: Erased<'_>) -> Option<Self> {
        macro_rules! ranges_of {
            ($($item:ty)*) => {$(
                if let Some(range) = value.get::<RangeInclusive<$item>>() {
                    let is_spent = *range != (*range.start()..=*range.end());
                    return is_spent.then(|| Self::new("that this `RangeInclusive` is spent", range));
                }
            )*};
        }
        ranges_of!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize char);
        let address = value.get::<SocketAddrV6>()?;
        let has_more = address.scope_id() != 0 || address.flowinfo() != 0;
        has_more.then(|| Self::new("the scope and the flow information of this `SocketAddrV6`", address))
    }

    fn new(what: &'static str, value: impl Hash) -> Self {
        Self { what, hash: BuildHasherDefault::<DefaultHasher>::default().hash_one(value) }
    }
}

/// Types that have no lifetime, so that an ID which ignores lifetimes identifies them.
trait WithoutLifetime: 'static {}

impl WithoutLifetime for SocketAddrV6 {}

macro_rules! ranges_without_lifetime {
    ($($item:ty)*) => { $(impl WithoutLifetime for RangeInclusive<$item> {})* };
}

ranges_without_lifetime!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize char);

/// A reference to a value, with the ID of its type. `Any` cannot do this, since serde does not promise `'static`.
#[derive(Clone, Copy)]
struct Erased<'v> {
    id: TypeId,
    address: *const (),
    borrow: PhantomData<&'v ()>,
}

impl<'v> Erased<'v> {
    /// The value, if it is a `U`, a `&U` or a `Box<U>`.
    fn get<U: WithoutLifetime>(self) -> Option<&'v U> {
        // SAFETY: `address` comes from a reference that lives for `'v`, to the type that `id` names up to lifetimes.
        // `U` has none, and that of a `&U` is at least `'v`, because the reference to it is.
        unsafe {
            if self.id == TypeId::of::<U>() {
                Some(&*self.address.cast::<U>())
            } else if self.id == TypeId::of::<&U>() {
                Some(*self.address.cast::<&'v U>())
            } else if self.id == TypeId::of::<Box<U>>() {
                Some(&**self.address.cast::<Box<U>>())
            } else {
                None
            }
        }
    }
}
