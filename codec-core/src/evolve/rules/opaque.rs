//! The rules for hand-written and fallback bodies.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::shapes::ADD_ANOTHER_FIELD;
use super::{Place, Resolver};
use crate::btree::CollectBTree;
use crate::evolve::losses::Loss;
use crate::evolve::plan::Step;
use crate::names::arguments;
use crate::schema::{Definition, Field, Opaque, OpaqueKind, is_same_argument};

/// What the codec drops of the body, or the step that refuses it.
type Outcome = Result<Vec<Arc<Loss>>, Step>;

impl Resolver<'_> {
    /// An opaque body is never rewritten, so its codec must be able to read it as it is.
    pub(super) fn opaque(
        &mut self,
        (writer, old): (&Definition, &Opaque),
        (reader, new): (&Definition, &Opaque),
        place: &Place,
    ) -> Outcome {
        if old.codec != new.codec {
            let fix = match (old.kind, new.kind) {
                (OpaqueKind::HandWritten { .. }, OpaqueKind::HandWritten { .. }) => {
                    format!("restore the codec; if it was only renamed, give it `name = \"{}\"`", old.codec)
                }
                _ => format!(
                    "`{}` cannot read those bytes, so restore the codec, and use the new one on a field of another name",
                    new.codec
                ),
            };
            let what = format!("was written by `{}`, is read by `{}`", old.codec, new.codec);
            return Err(self.breaking(place, what, &fix));
        }
        let (was, is): (Vec<_>, Vec<_>) = (arguments(&old.subject).collect(), arguments(&new.subject).collect());
        let has_same_arguments =
            was.len() == is.len() && was.iter().zip(&is).all(|(was, is)| is_same_argument((writer, was), (reader, is)));
        match (old.kind, new.kind) {
            (was, is) if was == is && !has_same_arguments => {
                let what = self.was_and_is(&format!("`{}`", old.subject), &format!("`{}`", new.subject));
                Err(self.breaking(
                    place,
                    format!("{what}, and the bytes do not say which they hold"),
                    ADD_ANOTHER_FIELD,
                ))
            }
            (OpaqueKind::Fallback, OpaqueKind::Fallback) => Ok(Vec::new()),
            (OpaqueKind::HandWritten { version: was }, OpaqueKind::HandWritten { version: is }) if was < is => {
                Ok(self.higher_version(old, new, place))
            }
            (was, is) if was == is => self.same_version(old, new, place),
            _ => {
                let what = format!("`{}` is older than the version that wrote it", new.codec);
                Err(self.breaking(place, what, "never lower a codec's `version`"))
            }
        }
    }

    fn higher_version(&mut self, old: &Opaque, new: &Opaque, place: &Place) -> Vec<Arc<Loss>> {
        self.compatible(place, format!("`{}` has a higher version", new.codec));
        let (Some(was), Some(is)) = (&old.carries, &new.carries) else { return Vec::new() };
        let is = by_name(is);
        let dropped = was.iter().filter(|field| !is.contains_key(&*field.name));
        let fix = "carry it again, unless it was only renamed";
        dropped
            .map(|it| self.lossy(&place.then(&it.step(None), &it.name), "no longer carried".to_owned(), fix))
            .collect()
    }

    fn same_version(&mut self, old: &Opaque, new: &Opaque, place: &Place) -> Outcome {
        let (Some(was), Some(is)) = (&old.carries, &new.carries) else { return Ok(Vec::new()) };
        let mut differences = Vec::new();
        if was.len() == is.len() && was.iter().zip(is).any(|(was, is)| was.name != is.name) {
            differences.push((place.clone(), "its list of carried fields changed, with the same version".to_owned()));
        }
        let at = |field: &Field| place.then(&field.step(None), &field.name);
        let (was, is) = (by_name(was), by_name(is));
        for (name, field @ Field { shape, .. }) in &was {
            match is.get(name) {
                None => differences.push((at(field), "no longer carried, with the same version".to_owned())),
                Some(now) if self.writer.part(shape).header() != self.reader.part(&now.shape).header() => {
                    differences.push((at(field), format!("`{shape}` changed, with the same version of its carrier")));
                }
                Some(_) => {}
            }
        }
        for field in is.values().filter(|field| !was.contains_key(&*field.name)) {
            differences.push((at(field), "newly carried, with the same version".to_owned()));
        }
        let fix =
            format!("raise the `version` of `{}`, and read the old form where `input.version()` is lower", new.codec);
        let mut outcome = Ok(Vec::new());
        for (place, what) in differences {
            outcome = Err(self.breaking(&place, what, &fix));
        }
        outcome
    }
}

fn by_name(fields: &[Field]) -> BTreeMap<&str, &Field> {
    fields.iter().map(|field| (field.name.as_str(), field)).collect_btree()
}
