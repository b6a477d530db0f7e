//! Unites the compositions and the transparent types of two lock files.

use std::collections::{BTreeMap, BTreeSet};

use crate::btree::CollectBTree;
use crate::lock::Lock;
use crate::schema::{Shape, Transparent};

/// A lock file with nothing but the roots of both.
pub(super) fn united(ours: &Lock, theirs: &Lock, base: &Lock) -> Lock {
    let [our_shapes, their_shapes] =
        [ours, theirs].map(|lock| Shapes { current: &lock.compositions, earlier: &lock.earlier_compositions });
    let (compositions, earlier_compositions) = shapes(our_shapes, their_shapes, &base.earlier_compositions);
    let mut transparent = ours.transparent.clone();
    let none = Transparent::default();
    for (name, theirs) in &theirs.transparent {
        let base = base.transparent.get(name).unwrap_or(&none);
        let united = ours.transparent.get(name).map(|ours| transparent_type(ours, theirs, base));
        transparent.insert(name.clone(), united.unwrap_or_else(|| theirs.clone()));
    }
    Lock { compositions, earlier_compositions, transparent, replaced: replaced(ours, theirs, base), ..Lock::default() }
}

#[derive(Clone, Copy)]
struct Shapes<'a> {
    current: &'a BTreeSet<Shape>,
    earlier: &'a BTreeSet<Shape>,
}

/// The current shapes and the earlier ones. What one side has retired is retired, unless the other has brought it back.
fn shapes(
    ours: Shapes<'_>,
    theirs: Shapes<'_>,
    retired_before: &BTreeSet<Shape>,
) -> (BTreeSet<Shape>, BTreeSet<Shape>) {
    let is_retired = |shape: &Shape| {
        !retired_before.contains(shape)
            && [ours, theirs].iter().any(|side| side.earlier.contains(shape) && !side.current.contains(shape))
    };
    let current: BTreeSet<_> = ours.current.union(theirs.current).filter(|it| !is_retired(it)).cloned().collect_btree();
    let earlier = ours.earlier.union(theirs.earlier).filter(|it| !current.contains(it)).cloned().collect_btree();
    (current, earlier)
}

fn transparent_type(ours: &Transparent, theirs: &Transparent, base: &Transparent) -> Transparent {
    let [our_shapes, their_shapes] = [ours, theirs].map(|it| Shapes { current: &it.current, earlier: &it.earlier });
    let (current, earlier) = shapes(our_shapes, their_shapes, &base.earlier);
    let fields = if (&ours.written, &ours.skipped) == (&base.written, &base.skipped) { theirs } else { ours };
    Transparent { current, earlier, written: fields.written.clone(), skipped: fields.skipped.clone() }
}

/// A root has one heir. If each side has given it another, ours stands in for theirs too until the next update decides.
fn replaced(ours: &Lock, theirs: &Lock, base: &Lock) -> BTreeMap<Shape, Shape> {
    let is_ours = |root: &Shape| {
        let is_type = matches!(root, Shape::Named(name) if ours.types.contains_key(name));
        is_type || ours.compositions.contains(root) || ours.earlier_compositions.contains(root)
    };
    let mut replaced = theirs.replaced.clone();
    replaced.extend(ours.replaced.clone());
    for (root, their_heir) in &theirs.replaced {
        match ours.replaced.get(root).filter(|our_heir| *our_heir != their_heir) {
            Some(our_heir) if base.replaced.get(root) == Some(our_heir) => {
                replaced.insert(root.clone(), their_heir.clone());
            }
            Some(our_heir) if !is_ours(their_heir) => {
                replaced.entry(their_heir.clone()).or_insert_with(|| our_heir.clone());
            }
            _ => {}
        }
    }
    replaced
}
