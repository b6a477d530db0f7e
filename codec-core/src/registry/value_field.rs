//! A `Value` as a field: a whole message inside another, which shares what is left of that one's limits.

use std::any::Any;
use std::sync::Arc;

use super::lookup::without_entry;
use super::{Entry, Registry};
use crate::codec::Describer;
use crate::evolve::{Plan, read_rewritten};
use crate::limits::Budget;
use crate::schema::{Body, Builtin, Header, Shape, VALUE_NAME};
use crate::stack::ensure_stack;
use crate::wire::{Rules, Source, Writer};
use crate::{Codec, Decode, Error, ErrorKind, Result, Unread, Value};

impl Codec for Value {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        describer.newcomer().builtin::<Self>(VALUE_NAME, &[], Builtin::PLAIN.sample(sample), |describer| {
            Body::Struct(vec![describer.field::<Vec<u8>>("message")])
        })
    }

    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.budget.enter()?;
        ensure_stack(0)?;
        out.budget.charge(1, size_of_val(self.as_any()))?;
        match (self.unread(), Registry::behind(out.rules)) {
            (Some(unread), Some(registry)) => {
                registry.announce_unread(unread).and_then(|()| out.blob(unread.message()))
            }
            (Some(unread), None) => out.blob(unread.message()),
            (None, Some(registry)) => registry.write_inner(self, out),
            (None, None) => Err(no_registry("write it with `Registry::encode`")),
        }?;
        out.budget.leave();
        Ok(())
    }

    #[inline(always)]
    fn as_dynamic_value(this: &Self) -> Option<&Value> {
        Some(this)
    }
}

impl<'de> Decode<'de> for Value {
    const FROM_DYNAMIC_VALUE: Option<fn(Value) -> Self> = Some(|value| value);

    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        let message = input.blob()?;
        let mut inner = Inner { message, rules: input.rules, budget: input.budget };
        let value = inner.read().map_err(|error| error.at(message))?;
        input.budget = inner.budget;
        Ok(value)
    }
}

/// Every registry has these types.
fn sample(seed: u128, out: &mut Writer<'_>) -> Result<()> {
    let value = match seed % 3 {
        0 => Value::new(()),
        1 => Value::new(seed),
        _ => Value::new(seed.to_string()),
    };
    value.write_wire(out)
}

impl Registry {
    fn behind(rules: Rules<'_>) -> Option<Self> {
        rules.policy?.registry.upgrade()?.downcast().ok().map(Self)
    }

    fn write_inner(&self, value: &Value, out: &mut Writer<'_>) -> Result<()> {
        let (entry, dynamic) = self.entry_of(value)?;
        self.announce(entry)?;
        // The outer type's schema does not show whether an override can apply in here.
        let outer = std::mem::replace(&mut out.rules.overridden, self.rules_for(entry).overridden);
        let outcome = out.frame(|out| {
            out.raw(&entry.header_bytes)?;
            (dynamic.write)(value.as_any(), out)
        });
        out.rules.overridden = outer;
        outcome.map_err(|error| within(error, entry))
    }

    /// Appends the message of a value that has no entry, if it has one because it is unread.
    #[cold]
    pub(super) fn pass_on(&self, value: &Value, buffer: &mut Vec<u8>) -> Result<()> {
        let unread = value.unread().ok_or_else(|| without_entry(value))?;
        self.limits().check_size(unread.message().len() - Header::LENGTH)?;
        self.announce_unread(unread)?;
        buffer.extend_from_slice(unread.message());
        Ok(())
    }
}

/// A message that is being read inside another.
struct Inner<'r> {
    message: &'r [u8],
    rules: Rules<'r>,
    budget: Budget,
}

impl Inner<'_> {
    fn read(&mut self) -> Result<Value> {
        self.budget.enter()?;
        ensure_stack(0)?;
        let (header, body) = Header::split(self.message).map_err(|error| error.moved_to(self.message))?;
        let value = match Registry::behind(self.rules) {
            Some(registry) => self.by_header(&registry, header, body),
            None => self.leave_unread(no_registry("read its message with `Registry::decode_any`"), None),
        }?;
        self.budget.leave();
        Ok(value)
    }

    fn by_header(&mut self, registry: &Registry, header: Header, body: &[u8]) -> Result<Value> {
        let (entry, plan) = match registry.0.by_header.get(header) {
            Some(entry) => (&**entry, None),
            None => match registry.conversion(header, None) {
                Ok((entry, plan)) => (entry, Some(plan)),
                Err(refusal) if !is_unknown(&refusal) => return Err(refusal),
                Err(unknown) => {
                    return self.leave_unread(unknown, registry.described(header).map(|it| it.text.clone()));
                }
            },
        };
        self.rules.overridden = registry.rules_for(entry).overridden;
        let value = match plan {
            None => self.own_version(entry, body),
            Some(plan) => self.other_version(entry, &plan, body),
        };
        Ok(Value::decoded(value.map_err(|error| within(error, entry))?, entry.name))
    }

    fn own_version(&mut self, entry: &Entry, body: &[u8]) -> Result<Box<dyn Any + Send>> {
        Source::rewritten(body, &[], None, self.rules).whole(|input| {
            input.budget = self.budget;
            self.content(entry, input)
        })
    }

    fn other_version(&mut self, entry: &Entry, plan: &Plan, body: &[u8]) -> Result<Box<dyn Any + Send>> {
        let rules = Rules { limits: self.budget.as_limits(self.rules.limits), ..self.rules };
        read_rewritten(plan, body, &[], rules, |input| {
            // The memory that counts reserve is measured against the whole outer message's limit.
            input.rules.limits.allocation = self.rules.limits.allocation;
            // A whole message is not charged for its rewritten body and empty items. A `Value` is, since a message can
            // hold one at every level and in every item.
            input.budget.charge(1, input.rest.len())?;
            input.budget.charge(1, input.rewritten.map_or(0, |rewritten| rewritten.cost_of_empty_items))?;
            self.content(entry, input)
        })
    }

    fn content(&mut self, entry: &Entry, input: &mut Source<'static, '_>) -> Result<Box<dyn Any + Send>> {
        let value = (entry.dynamic().expect("only such entries are found by header").read)(input)?;
        input.budget.charge(1, size_of_val(&*value))?;
        self.budget = input.budget;
        Ok(value)
    }

    #[cold]
    fn leave_unread(&mut self, reason: Error, schema_text: Option<Arc<str>>) -> Result<Value> {
        self.budget.charge(1, size_of::<Unread>() + self.message.len() + reason.size())?;
        Ok(Value::left_unread(self.message, reason, schema_text))
    }
}

fn is_unknown(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::UnknownType | ErrorKind::UnknownSchema | ErrorKind::TypeMismatch)
}

#[cold]
fn within(error: Error, entry: &Entry) -> Error {
    error.within(format!("({})", entry.name))
}

#[cold]
fn no_registry(fix: &str) -> Error {
    Error::new(ErrorKind::UnknownType, format_args!("a `Value` needs a registry, and a bare body has none; {fix}"))
}
