//! Allows, counts and warns of each use of the serde fallback.

use std::any::{TypeId, type_name};
use std::sync::{LazyLock, Once};

use crate::names::short_type_name;
use crate::table::Table;
use crate::wire::Policy;
use crate::{Error, ErrorKind, Result, warn};

static WARNED: LazyLock<Table<TypeId, Once>> = LazyLock::new(|| Table::new(0));

pub(crate) const WAYS_OUT: &str = "excuse it with `allow_fallback`, or replace its `#[codec(serde)]` or `fallback!` by `#[derive(Codec)]`, `via` or a \
     hand-written codec. Those cannot read what the fallback has stored, so there they need a migration, or a new field or type";

pub(crate) fn writing<T: 'static>(policy: Option<&Policy>) -> Result<()> {
    allowed::<T>(policy)?;
    let rust = TypeId::of::<T>();
    let name = || short_type_name(type_name::<T>());
    if let Some(policy) = policy {
        policy.count_fallback(rust, name);
    }
    if !policy.is_some_and(|policy| policy.excuses(rust)) {
        let warning = || warn(format_args!("`{}` travels by the serde fallback, which is slow; {WAYS_OUT}", name()));
        WARNED.get_or_insert(rust, Once::new).call_once(warning);
    }
    Ok(())
}

pub(crate) fn reading<T: 'static>(policy: Option<&Policy>) -> Result<()> {
    allowed::<T>(policy.filter(|policy| policy.strict && !policy.former.contains(&TypeId::of::<T>())))
}

fn allowed<T: 'static>(policy: Option<&Policy>) -> Result<()> {
    if policy.is_some_and(|policy| policy.strict && !policy.excuses(TypeId::of::<T>())) {
        let name = short_type_name(type_name::<T>());
        let message = format!("`{name}` uses the serde fallback, which strict mode forbids; {WAYS_OUT}");
        return Err(Error::new(ErrorKind::Fallback, message));
    }
    Ok(())
}
