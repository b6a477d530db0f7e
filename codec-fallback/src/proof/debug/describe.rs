//! Puts a difference between two `Debug` texts into words.

use std::fmt::Debug;

use super::scan::{Group, Member, SkippedMembers, scan};
use crate::proof::difference::Difference;
use crate::proof::sieve::{Side, differing_part};

const UNDESCRIBED: &str = "`Debug` shows a difference";

struct Found {
    path: String,
    text: String,
    groups: usize,
}

/// Finds an item of `member` that differs, and is in at most `most_groups` groups.
pub fn describe(values: [&dyn Debug; 2], member: Member, skipped: &SkippedMembers, most_groups: usize) -> Difference {
    let each_item = |side: Side, on_item: &mut dyn FnMut(usize, &[Group])| {
        let mut position = 0;
        // Both texts have been written whole before.
        let _ = scan(values[side as usize], skipped, &mut |groups| {
            if groups.len() <= most_groups && groups[groups.len() - 1].item.location.place == member {
                on_item(position, groups);
                position += 1;
            }
        });
    };
    let positions = differing_part(|side, sieve| {
        each_item(side, &mut |position, groups| {
            let item = &groups[groups.len() - 1].item;
            sieve.add(position, item.location.path_hash, item.own);
        });
    });
    let find = |side, wanted: Option<usize>| {
        let mut found = None;
        each_item(side, &mut |position, groups| {
            if Some(position) == wanted {
                let path: String = groups[1..].iter().map(Group::step).collect();
                let text = groups[groups.len() - 1].item.excerpt.trim_end().to_owned();
                found = Some(Found { path, text, groups: groups.len() });
            }
        });
        found
    };
    let sent = find(Side::Sent, positions.and_then(|positions| positions.sent));
    let arrived = find(Side::Arrived, positions.and_then(|positions| positions.arrived));
    match (sent, arrived) {
        (Some(sent), Some(arrived)) if sent.text != arrived.text => {
            Difference { path: sent.path, what: format!("`{}` would arrive as `{}`", sent.text, arrived.text) }
        }
        // An item that only one side has is best shown by the item that holds it.
        (Some(item), _) | (_, Some(item)) => match describe(values, member, skipped, item.groups - 1) {
            outer if outer.what == UNDESCRIBED => Difference { path: item.path, ..outer },
            outer => outer,
        },
        (None, None) => Difference::at_root(UNDESCRIBED),
    }
}
