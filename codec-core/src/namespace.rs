//! Namespaces: which module has declared one, and the names that its types then have.

use crate::names::interned;

/// The module of a declaration. A path alone would not tell apart the crates that share a name.
#[derive(Clone, Copy, Debug)]
pub struct Home {
    /// Its path, which starts with its crate.
    pub module: &'static str,
    /// The version of its package.
    pub version: Option<&'static str>,
    /// Whether it is in a binary or a test, and not in the package's library.
    pub is_program: bool,
}

impl Home {
    fn is_within(self, outer: Self) -> bool {
        let rest = self.module.strip_prefix(outer.module);
        (self.version, self.is_program) == (outer.version, outer.is_program)
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    }
}

/// What `namespace!` leaves in the binary.
pub struct Namespace {
    /// The module that it is for, with those inside.
    pub home: Home,
    /// Empty for no namespace.
    pub name: &'static str,
}

inventory::collect!(Namespace);

/// What a derive knows of its type's name.
#[derive(Clone, Copy, Debug)]
pub struct TypeName {
    /// Where the type is.
    pub home: Home,
    /// Its `namespace` attribute.
    pub namespace: Option<&'static str>,
    /// Its `name` attribute or its identifier.
    pub own: &'static str,
}

impl TypeName {
    /// Its name in a schema. One with a dot is complete as it is.
    pub fn full(self) -> &'static str {
        match self.namespace.or_else(|| declared_for(self.home)) {
            Some(namespace) if !namespace.is_empty() && !self.own.contains('.') => {
                interned(&format!("{namespace}.{}", self.own))
            }
            _ => self.own,
        }
    }
}

/// The innermost declaration decides, whatever the order of linking.
fn declared_for(home: Home) -> Option<&'static str> {
    let around = inventory::iter::<Namespace>.into_iter().filter(|namespace| home.is_within(namespace.home));
    around.map(|namespace| (namespace.home.module.len(), namespace.name)).max().map(|(_, name)| name)
}

/// Whether `full` is `plain` in some namespace.
pub(crate) fn is_in_namespace(full: &str, plain: &str) -> bool {
    !plain.contains('.') && full.rsplit_once('.').is_some_and(|(_, own)| own == plain)
}
