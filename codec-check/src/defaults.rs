//! The values of fields' defaults, which the lock file records.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tuplewire_core::Registry;
use tuplewire_core::internal::{Bodies, Datum, DefaultValue, Definition, Field, Lock, Schema};

use crate::Check;

/// A default is called this often to see whether it is a constant. A random `bool` passes once in eight million runs.
const CALLS: usize = 24;

/// `definition` with the value of each default.
pub fn recorded(check: &Check, definition: &Definition, schema: &Schema, old: &Lock) -> Definition {
    // A clock that was once seen to move may stand still during the next run, and the file must not change with that.
    let fields = old.current(&definition.name).into_iter().flat_map(|was| was.definition.body().fields());
    let varied = fields.filter(|(_, field)| field.default == Some(DefaultValue::Varies));
    let varied: BTreeSet<_> = varied.map(|(variant, field)| field.step(variant)).collect();
    let mut recorded = definition.clone();
    recorded.set_defaults(|field, step| {
        let is_varying = varied.contains(step) || check.is_varying(&format!("{}{step}", definition.name));
        Some(match value_of(&check.registry, field, schema)? {
            DefaultValue::Body(_) if is_varying => DefaultValue::Varies,
            value => value,
        })
    });
    recorded
}

fn value_of(registry: &Registry, field: &Field, schema: &Schema) -> Option<DefaultValue> {
    let fill = field.fill?;
    let schema = schema.part(&field.shape);
    let call = || {
        let written = catch_unwind(AssertUnwindSafe(|| Bodies(registry).writing(fill)));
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
