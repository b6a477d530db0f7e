//! From a Rust type or a `Value` to its entry.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Entry, Registry, markers, strict};
use crate::codec::{Describe, Describer};
use crate::names::{is_name_char, short_type_name, words};
use crate::schema::{Definition, Dynamic, Schema};
use crate::wire::{Source, Writer};
use crate::{Codec, Error, ErrorKind, Result, Value};

impl Registry {
    #[inline(always)]
    pub(super) fn entry<T: Codec + ?Sized>(&self) -> Result<&Arc<Entry>> {
        match self.0.by_rust.get(typeid::of::<T>()) {
            Some(entry) if entry.is_vetted.load(Ordering::Relaxed) => Ok(entry),
            _ => self.admit(typeid::of::<T>(), |describer| describer.of::<T>()),
        }
    }

    /// Adds a composition or view, if every named type in it is registered.
    #[cold]
    fn admit(&self, rust: TypeId, describe: Describe) -> Result<&Arc<Entry>> {
        let mut describer = Describer::new(&self.0.choices);
        let root = describe(&mut describer);
        let (mut definitions, problems) = describer.finish();
        if let Some(problem) = problems.first() {
            return Err(Error::new(ErrorKind::Registration, problem));
        }
        if let Some(known) = self.0.by_rust.get(rust) {
            known.is_vetted.store(true, Ordering::Relaxed);
            return Ok(known);
        }
        for definition in definitions.iter() {
            self.recognize(definition)?;
        }
        markers::record(&mut definitions, &self.0.choices);
        let schema = Schema::of(root, definitions).map_err(|problem| Error::new(ErrorKind::Registration, problem))?;
        Ok(self.0.by_rust.get_or_insert(rust, || Arc::new(Entry::new(rust, Some(describe), schema, None, false))))
    }

    fn recognize(&self, definition: &Definition) -> Result<()> {
        let rust_name = short_type_name(definition.binding.as_ref().map_or("", |binding| binding.rust_name));
        match self.0.definitions.get(&definition.name) {
            Some(known) if (known.digest(), known.id) == (definition.digest(), definition.id) => Ok(()),
            Some(known) => Err(Error::new(
                ErrorKind::UnknownType,
                format_args!(
                    "`{rust_name}` is not registered: its name belongs to `{known}`, and it is `{definition}`; \
                     register it under another name with `register_as::<{rust_name}>(name)`"
                ),
            )),
            None if definition.is_user_type || strict::is_forbidden(&self.0.policy, definition) => {
                Err(unregistered(&rust_name))
            }
            None => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn entry_of(&self, value: &Value) -> Result<(&Arc<Entry>, &Dynamic)> {
        self.find_entry_of(value).ok_or_else(|| without_entry(value))
    }

    #[inline(always)]
    pub(super) fn find_entry_of(&self, value: &Value) -> Option<(&Arc<Entry>, &Dynamic)> {
        let entry = self.0.by_rust.get(value.rust_type())?;
        Some((entry, entry.dynamic()?))
    }

    #[inline(always)]
    pub(super) fn write_dynamic(
        &self,
        entry: &Entry,
        dynamic: &Dynamic,
        value: &Value,
        buffer: &mut Vec<u8>,
    ) -> Result<()> {
        Writer::append(buffer, self.rules_for(entry), |out| (dynamic.write)(value.as_any(), out))
            .map_err(|error| error.in_type(entry.name))
    }

    /// Reads `body`, counting offsets from the start of `message`, which ends with it.
    #[inline(always)]
    pub(super) fn read_dynamic(&self, entry: &Entry, message: &[u8], body: &[u8]) -> Result<Value> {
        let dynamic = entry.dynamic().ok_or_else(|| unregistered(entry.name))?;
        match Source::rewritten(body, &[], None, self.rules_for(entry)).whole(dynamic.read) {
            Ok(value) => Ok(Value::decoded(value, entry.name)),
            Err(error) => Err(error.measured_from(message).in_type(entry.name)),
        }
    }
}

#[cold]
pub(super) fn without_entry(value: &Value) -> Error {
    let Some(unread) = value.unread() else { return unregistered(value.type_name()) };
    let message = format_args!(
        "an unread `Value` has no type, so send it in a field of a struct; it is unread because {}",
        unread.reason()
    );
    Error::new(ErrorKind::UnknownType, message)
}

#[cold]
pub(super) fn unregistered(name: &str) -> Error {
    let rust = as_rust(name).unwrap_or_else(|| "T".to_owned());
    Error::new(
        ErrorKind::UnknownType,
        format_args!(
            "`{name}` is not registered; add `.register::<{rust}>()` to the registry, or `.register_with` or \
             `fallback!` if it does not derive `Codec`. `linked()` finds no generic type or composition, and no \
             type in a crate that the linker dropped, which `use that_crate as _;` keeps"
        ),
    )
}

/// A type's name as Rust code, unless it holds a chosen name or a shape that several Rust types share.
fn as_rust(name: &str) -> Option<String> {
    let pieces = name.split_inclusive(|c| !is_name_char(c)).map(|piece| match piece.strip_prefix("std.") {
        Some(standard) => standard.replace("Path", "PathBuf"),
        None => piece.to_owned(),
    });
    let rust: String = pieces.collect();
    let is_rust = |word: &str| !word.contains(['.', '$', '-']) && !["Set", "Map", "Fixed"].contains(&word);
    let is_code = words(&rust).all(is_rust);
    is_code.then_some(rust)
}
