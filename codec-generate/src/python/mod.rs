//! A Python module: a dataclass or an enum for each type, and `SCHEMAS`.

mod annotations;
mod classes;
mod forms;
mod module;
mod text;

pub use forms::{Forms, Style, is_native};

use self::module::Module;
use self::text::escaped;
use crate::{MARK, Selection};

/// The text of the module.
pub fn file(selection: &Selection) -> String {
    let module = Module::new(selection);
    let classes: Vec<_> = module.declared.iter().flat_map(|definition| classes::of(&module, definition)).collect();
    let binding = |definition: &&tuplewire_core::internal::Definition| {
        format!("        \"{}\": [{}],\n", escaped(&definition.name), module.classes(&definition.name).join(", "))
    };
    let bindings: String = module.declared.iter().map(binding).collect();
    let lock: String = selection.lock_text.lines().map(|line| escaped(line.trim_end()) + "\n").collect();
    let bind = module.import("tuplewire.generated", "bind");
    let classes: String = classes.iter().map(|class| format!("\n\n{class}")).collect();
    format!(
        "# {MARK}\n\"\"\"The types of a lock file. `SCHEMAS` has them all, with their earlier versions.\"\"\"\n\n\
         from __future__ import annotations\n\n{}{classes}\n\n_LOCK = \"\"\"\\\n{lock}\"\"\"\n\n\
         SCHEMAS = {bind}(\n    _LOCK,\n    {{\n{bindings}    }},\n)\n",
        module.imports()
    )
}
