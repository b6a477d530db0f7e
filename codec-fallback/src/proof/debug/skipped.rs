//! Tells which of the fields that `Debug` shows are never told to serde.
//!
//! A field that serde knows by another name looks the same at first, so the fields around it decide.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Debug};

use super::scan::{Member, SkippedMembers, scan};
use super::serde_fields::{Layout, SerdeFields, letters};

/// Text that only looks like fields can have any number of them. Further ones are taken as told.
const MOST_MEMBERS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skipped {
    /// Any difference in it is sent.
    Surely,
    /// The names do not say whether it is skipped. It is taken to be if it arrives empty, zero or false.
    Perhaps,
}

/// A member as `Debug` shows it.
struct Shown {
    member: Member,
    /// Empty in a tuple struct.
    name: String,
    /// Whether it holds a field or a key that a struct with `flatten` tells as its own.
    holds_flat_key: bool,
}

type ShownTypes = BTreeMap<String, Vec<Shown>>;

/// Where in a value's `Debug` text skipped fields are.
pub struct Skips {
    pub members: SkippedMembers,
    /// Whether a hand-written `Debug` hides the fields of some struct, so that any text may show a skipped one.
    pub may_be_anywhere: bool,
}

impl Skips {
    pub fn of(value: &dyn Debug, serde_fields: &SerdeFields) -> Result<Self, fmt::Error> {
        let types = shown_types(value, serde_fields)?;
        let mut skipped = SkippedMembers::new();
        for (owner, members) in &types {
            let evidence = Evidence::about(owner, members, &types, serde_fields);
            skipped.extend(
                members.iter().filter_map(|shown| Some((shown.member, evidence.judge(shown, members, serde_fields)?))),
            );
        }
        let may_be_anywhere = serde_fields.layouts.iter().any(|layout| layout.can_skip && !is_shown(layout, &types));
        Ok(Self { members: skipped, may_be_anywhere })
    }
}

/// Whether `Debug` shows a type of that name, or one of its fields.
fn is_shown(layout: &Layout, types: &ShownTypes) -> bool {
    types.keys().any(|owner| is_same_name(layout.name, owner))
        || types.values().flatten().any(|shown| !shown.name.is_empty() && has_member(layout, shown))
}

/// What serde has been told of a type that `Debug` shows.
enum Evidence<'a> {
    /// It has a layout, or several if its fields come and go. Under another name it may start with a tag.
    Fields {
        layouts: Vec<&'a Layout>,
        closest: &'a Layout,
        may_have_tag: bool,
    },
    /// It is a tuple struct or a tuple variant that tells fewer members than it shows.
    FewerMembers,
    /// It has a `flatten` field, or is one.
    Flat,
    /// Its own `Serialize` tells no struct, as with `transparent`.
    NoStruct,
    Nothing,
}

impl<'a> Evidence<'a> {
    fn about(owner: &str, members: &[Shown], types: &ShownTypes, serde_fields: &'a SerdeFields) -> Self {
        let namesakes: Vec<_> = serde_fields.layouts.iter().filter(|layout| is_same_name(layout.name, owner)).collect();
        if members[0].name.is_empty() {
            let tells_fewer = namesakes.iter().all(|layout| layout.fields.len() < members.len());
            return if tells_fewer && !namesakes.is_empty() { Self::FewerMembers } else { Self::Nothing };
        }
        if let Some(closest) = closest(namesakes.iter().copied(), members) {
            Self::Fields { layouts: namesakes, closest, may_have_tag: false }
        } else if let Some(closest) = layout_under_another_name(serde_fields, types, members) {
            Self::Fields { layouts: vec![closest], closest, may_have_tag: true }
        } else if is_among(&serde_fields.flat_rust_names, owner)
            || members.iter().any(|shown| shown.holds_flat_key || is_flat_key(serde_fields, &shown.name))
        {
            Self::Flat
        } else if members.len() > 1 && (serde_fields.is_buffered || is_among(&serde_fields.rust_names, owner)) {
            Self::NoStruct
        } else {
            Self::Nothing
        }
    }

    fn judge(&self, shown: &Shown, members: &[Shown], serde_fields: &SerdeFields) -> Option<Skipped> {
        // One of several members is skipped. Only serde's buffer makes a difference in another one likely.
        let one_of_several = if serde_fields.is_buffered { Skipped::Perhaps } else { Skipped::Surely };
        match self {
            Self::Fields { layouts, .. } if layouts.iter().any(|layout| has_member(layout, shown)) => None,
            Self::Fields { closest, may_have_tag, .. } => {
                let run = Run::around(shown, members, closest)?;
                if run.serialized == 0 {
                    Some(Skipped::Surely)
                } else if run.shown > run.serialized {
                    Some(one_of_several)
                } else {
                    (*may_have_tag && run.is_first && run.shown == run.serialized).then_some(Skipped::Perhaps)
                }
            }
            Self::FewerMembers => Some(one_of_several),
            Self::Flat if is_flat_key(serde_fields, &shown.name) => None,
            Self::Flat if !shown.holds_flat_key => Some(Skipped::Surely),
            Self::Flat | Self::NoStruct => Some(Skipped::Perhaps),
            Self::Nothing => None,
        }
    }
}

/// The names that only `Debug` or only serde has, between the same two names that both have.
struct Run {
    shown: usize,
    serialized: usize,
    is_first: bool,
}

impl Run {
    fn around(shown: &Shown, members: &[Shown], layout: &Layout) -> Option<Self> {
        let is_shown = |field: &&str| members.iter().any(|shown| is_same_name(field, &shown.name));
        let mut runs = members.split(|shown| has_member(layout, shown)).enumerate();
        let (index, run) = runs.find(|(_, run)| run.iter().any(|other| other.member == shown.member))?;
        let serialized = layout.fields.split(is_shown).nth(index).map_or(0, <[_]>::len);
        Some(Self { shown: run.len(), serialized, is_first: index == 0 })
    }
}

/// The members of each named type, in their order.
fn shown_types(value: &dyn Debug, serde_fields: &SerdeFields) -> Result<ShownTypes, fmt::Error> {
    let mut types = ShownTypes::new();
    let mut seen = BTreeSet::new();
    let mut holders = BTreeSet::new();
    scan(value, &SkippedMembers::new(), &mut |groups| {
        let Some((group, outer)) = groups.split_last() else { return };
        if group.item.label.as_ref().is_some_and(|label| is_flat_key(serde_fields, label.trim_matches('"')))
            && holders.len() < MOST_MEMBERS
        {
            holders.extend(outer.iter().filter_map(|group| group.item.member));
        }
        if let Some(member) = group.item.member
            && seen.len() < MOST_MEMBERS
            && seen.insert(member)
        {
            let name = group.item.label.clone().filter(|_| group.has_names()).unwrap_or_default();
            types.entry(group.owner.clone()).or_default().push(Shown { member, name, holds_flat_key: false });
        }
    })?;
    for shown in types.values_mut().flatten() {
        shown.holds_flat_key = holders.contains(&shown.member);
    }
    Ok(types)
}

fn is_flat_key(serde_fields: &SerdeFields, name: &str) -> bool {
    !serde_fields.flat_keys.is_empty() && serde_fields.flat_keys.contains(&letters(name).collect::<String>())
}

/// Whether the names are the same but for what `rename_all` changes.
fn is_same_name(serialized: &str, shown: &str) -> bool {
    letters(serialized).eq(letters(shown))
}

fn has_member(layout: &Layout, shown: &Shown) -> bool {
    layout.fields.iter().any(|field| is_same_name(field, &shown.name))
}

fn shared_fields(layout: &Layout, members: &[Shown]) -> usize {
    members.iter().filter(|shown| has_member(layout, shown)).count()
}

fn closest<'a>(layouts: impl Iterator<Item = &'a Layout>, members: &[Shown]) -> Option<&'a Layout> {
    layouts.max_by_key(|layout| (shared_fields(layout, members), usize::MAX - layout.fields.len()))
}

/// The layout of a renamed struct, or of a variant that goes by its enum's name under `tag` or `untagged`.
fn layout_under_another_name<'a>(
    serde_fields: &'a SerdeFields,
    types: &ShownTypes,
    members: &[Shown],
) -> Option<&'a Layout> {
    let is_unclaimed = |layout: &&Layout| !types.keys().any(|owner| is_same_name(layout.name, owner));
    let is_alike = |layout: &&Layout| {
        let may_be_a_tag_alone = matches!(layout.fields[..], [field] if !field.is_empty());
        may_be_a_tag_alone || 2 * shared_fields(layout, members) >= layout.fields.len().max(1)
    };
    closest(serde_fields.layouts.iter().filter(is_alike).filter(is_unclaimed), members)
}

fn is_among(rust_names: &BTreeSet<&str>, owner: &str) -> bool {
    rust_names.iter().any(|name| name.split([':', '<', '>', ',', ' ', '&']).any(|word| word == owner))
}
