//! The values of fields' defaults, which the lock file records.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tuplewire_core::Registry;
use tuplewire_core::internal::{Datum, DefaultValue, Definition, Field, Lock, RawRegistry, Schema};

use crate::Check;

/// A default is called this often to see whether it is a constant. A random `bool` passes once in eight million runs.
const CALLS: usize = 24;

/// `definition` with the value of each default.
pub fn recorded(check: &Check, definition: &Definition, schema: &Schema, old: &Lock) -> Definition {
    // A clock that was once seen to move may stand still during the next run, and the file must not change with that.
    // Another function is judged anew.
    let fields = old.current(&definition.name).into_iter().flat_map(|was| was.definition.body().fields());
    let varied = fields.filter(|(_, field)| field.default == Some(DefaultValue::Varies));
    let varied: BTreeMap<_, _> =
        varied.map(|(variant, field)| (field.step(variant), &field.default_function)).collect();
    let mut recorded = definition.clone();
    recorded.set_defaults(|field, step| {
        let path = format!("{}{step}", definition.name);
        let is_declared = check.is_varying(&path);
        let has_varied = varied.get(step) == Some(&&field.default_function);
        Some(match value_of(&check.registry, field, schema)? {
            DefaultValue::Body(_) if is_declared || has_varied => DefaultValue::Varies,
            DefaultValue::Refused(why) if !is_declared => {
                tuplewire_core::warn(format_args!(
                    "the default of `{path}` cannot be written ({why}), so a message that lacks the field cannot be read; \
                     if that is so only under test, say so with `Check::varying_default({path:?})`"
                ));
                DefaultValue::Refused(why)
            }
            value => value,
        })
    });
    recorded
}

/// What the codec of a hand-written or fallback type writes today for the value that `body` holds.
pub fn recoded(registry: &Registry, name: &str, body: &[u8]) -> Option<Vec<u8>> {
    let raw = RawRegistry(registry);
    let hooks = raw.definition(name)?.binding.as_ref()?.opaque?;
    let recode = || raw.reading(body, hooks.read).and_then(|value| raw.writing(|out| (hooks.write)(&*value, out)));
    catch_unwind(AssertUnwindSafe(recode)).ok()?.ok()
}

fn value_of(registry: &Registry, field: &Field, schema: &Schema) -> Option<DefaultValue> {
    let fill = field.fill?;
    let schema = schema.part(&field.shape);
    let call = || {
        let written = catch_unwind(AssertUnwindSafe(|| RawRegistry(registry).writing(fill)));
        let body = written.map_err(|_| "it panics".to_owned())?.map_err(|error| error.to_string())?;
        let mut datum = Datum::decode(&schema, &body, 0, registry.limits(), None).map_err(|error| error.to_string())?;
        datum.normalize(&schema, &schema.root, &mut |_, _| {});
        datum.encode(&schema).map_err(|error| error.to_string())
    };
    Some(match call() {
        Err(why) => DefaultValue::Refused(why),
        Ok(first) if (1..CALLS).all(|_| call().as_ref() == Ok(&first)) => DefaultValue::Body(first),
        Ok(_) => DefaultValue::Varies,
    })
}
