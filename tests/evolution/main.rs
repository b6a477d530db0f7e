//! One version reads what another wrote.

/// Modules that each hold one version of some types.
macro_rules! versions {
    ($($module:ident { $($item:item)* })*) => {$(
        #[allow(dead_code)]
        mod $module {
            $(#[derive(tuplewire::Codec, Debug)] $item)*
        }
    )*};
}

mod defaults;
mod fixes;
mod generics;
mod histories;
mod identity;
mod learning;
mod merges;
mod migrations;
mod mutations;
mod namespaces;
mod old_readers;
mod pins;
mod project;
mod roots;
mod stores;
mod transparent;
mod typed;
mod value_fields;
