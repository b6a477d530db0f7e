//! Which side must be able to read the other's messages.

use std::collections::BTreeSet;

use crate::Check;
use crate::mode::is_name_of;
use crate::round_trip::Survey;

/// What the check demands of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compatibility {
    /// New code reads every stored message whole.
    #[default]
    Backward,
    /// Old code that is given the new lock file reads every new message. It may drop fields that it lacks.
    Forward,
    /// Both of those.
    Both,
}

/// What is demanded of each type: its own setting, and that of every type that holds it.
pub struct Demands<'a> {
    check: &'a Check,
    /// The names and former names of the types inside those that must stay backward compatible.
    held_backward: BTreeSet<&'a str>,
    held_forward: BTreeSet<&'a str>,
}

impl<'a> Demands<'a> {
    pub fn new(check: &'a Check, survey: &'a Survey) -> Self {
        let mut demands = Self { check, held_backward: BTreeSet::new(), held_forward: BTreeSet::new() };
        for (name, schema) in survey.messages() {
            let setting = demands.setting(&name);
            let held = || schema.definitions().flat_map(|it| it.known_as().chain([it.subject()]));
            if setting != Compatibility::Forward {
                demands.held_backward.extend(held());
            }
            if setting != Compatibility::Backward {
                demands.held_forward.extend(held());
            }
        }
        demands
    }

    pub fn backward(&self, owner: &str) -> bool {
        self.is_demanded(owner, &self.held_backward, Compatibility::Forward)
    }

    pub fn forward(&self, owner: &str) -> bool {
        self.is_demanded(owner, &self.held_forward, Compatibility::Backward)
    }

    fn is_demanded(&self, owner: &str, held: &BTreeSet<&str>, only_the_other: Compatibility) -> bool {
        self.setting(owner) != only_the_other || held.iter().any(|name| is_name_of(name, owner))
    }

    fn setting(&self, type_name: &str) -> Compatibility {
        let own = self.check.compatibility_of.iter().rfind(|(name, _)| is_name_of(name, type_name));
        own.map_or(self.check.compatibility, |(_, setting)| *setting)
    }
}
