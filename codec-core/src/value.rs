//! A value whose type is known only at run time.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::sync::Arc;

use crate::Error;
use crate::names::{interned, short_type_name};

/// A value of any registered type.
///
/// It can be a field, where it travels as a whole message. If the reader does not know that message's type or version,
/// the value arrives [unread](Self::unread).
///
/// ```
/// # use tuplewire_core as tuplewire;
/// use tuplewire::{Registry, Value};
///
/// let registry = Registry::builder().build()?;
/// let message = registry.encode_any(&Value::new(7u32))?;
/// let value = registry.decode_any(&message)?;
/// assert_eq!(value.downcast_ref::<u32>(), Some(&7));
/// assert!(!value.is::<String>());
/// # Ok::<(), tuplewire::Error>(())
/// ```
pub struct Value {
    value: Box<dyn Any + Send>,
    name: Name,
}

#[derive(Clone, Copy)]
enum Name {
    Rust(&'static str),
    Registered(&'static str),
}

/// The message in a [`Value`] field whose type or version the reader does not know.
#[derive(Debug)]
pub struct Unread {
    message: Box<[u8]>,
    reason: Error,
    /// The text of its schema, if a stream or a store had it. It is passed on with the message.
    pub(crate) schema_text: Option<Arc<str>>,
}

impl Unread {
    /// The whole message, with its header, for a registry that knows more.
    pub fn message(&self) -> &[u8] {
        &self.message
    }

    /// Why it was not read, with the fix.
    pub fn reason(&self) -> &Error {
        &self.reason
    }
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

    pub(crate) fn left_unread(message: &[u8], reason: Error, schema_text: Option<Arc<str>>) -> Self {
        Self::decoded(Box::new(Unread { message: message.into(), reason, schema_text }), "<unread>")
    }

    #[inline]
    pub(crate) fn as_any(&self) -> &dyn Any {
        &*self.value
    }

    #[inline]
    pub(crate) fn rust_type(&self) -> TypeId {
        self.as_any().type_id()
    }

    /// The type's name in the registry that decoded it, or else its Rust name without module paths. It is
    /// `<unread>` for a value that is [unread](Self::unread).
    pub fn type_name(&self) -> &'static str {
        match self.name {
            Name::Rust(name) => interned(&short_type_name(name)),
            Name::Registered(name) => name,
        }
    }

    /// What it holds in place of a value, if it was in a field and the reader did not know its type or version.
    ///
    /// A field and [`encode_any`](crate::Registry::encode_any) write such a value again byte for byte.
    pub fn unread(&self) -> Option<&Unread> {
        self.downcast_ref()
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
