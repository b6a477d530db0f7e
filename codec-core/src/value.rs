//! A value whose type is known only at run time.

use std::any::{Any, TypeId, type_name};
use std::fmt;

use crate::names::{interned, short_type_name};

/// A value of any registered type.
pub struct Value {
    value: Box<dyn Any + Send>,
    name: Name,
}

#[derive(Clone, Copy)]
enum Name {
    Rust(&'static str),
    Registered(&'static str),
}

impl Value {
    /// Wraps a value. Its type must be registered by the time it is encoded.
    pub fn new<T: Send + 'static>(value: T) -> Self {
        Self { value: Box::new(value), name: Name::Rust(type_name::<T>()) }
    }

    #[inline]
    pub(crate) fn decoded(value: Box<dyn Any + Send>, name: &'static str) -> Self {
        Self { value, name: Name::Registered(name) }
    }

    #[inline]
    pub(crate) fn as_any(&self) -> &dyn Any {
        &*self.value
    }

    #[inline]
    pub(crate) fn rust_type(&self) -> TypeId {
        self.as_any().type_id()
    }

    /// The type's name in the registry that decoded it, or else its Rust name without module paths.
    pub fn type_name(&self) -> &'static str {
        match self.name {
            Name::Rust(name) => interned(&short_type_name(name)),
            Name::Registered(name) => name,
        }
    }

    /// Whether it holds a `T`.
    pub fn is<T: 'static>(&self) -> bool {
        self.value.is::<T>()
    }

    /// The value, if it is a `T`.
    pub fn downcast_ref<T: 'static>(&self) -> Option<&T> {
        self.value.downcast_ref()
    }

    /// Takes the value out.
    ///
    /// # Errors
    /// Gives itself back if it holds another type.
    pub fn downcast<T: 'static>(self) -> Result<T, Self> {
        let name = self.name;
        self.value.downcast().map(|value| *value).map_err(|value| Self { value, name })
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value<{}>", self.type_name())
    }
}
