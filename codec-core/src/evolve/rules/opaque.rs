//! The rules for hand-written and fallback bodies.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Place, Resolver};
use crate::evolve::losses::Loss;
use crate::names::arguments;
use crate::schema::{Field, Opaque, Way};

impl Resolver<'_> {
    /// An opaque body is never rewritten, so its codec must be able to read it as it is.
    pub(super) fn opaque(&mut self, old: &Opaque, new: &Opaque, place: &Place, losses: &mut Vec<Arc<Loss>>) {
        if old.codec != new.codec {
            let fix = format!("restore the codec; if it was only renamed, give it `name = \"{}\"`", old.codec);
            return self.breaking(place, format!("was written by `{}`, is read by `{}`", old.codec, new.codec), &fix);
        }
        match (old.way, new.way) {
            (was, is) if was == is && arguments(&old.subject).ne(arguments(&new.subject)) => self.breaking(
                place,
                format!("was `{}`, is `{}`, and the bytes do not say which they hold", old.subject, new.subject),
                "restore the type, and add a field of another name for the new one",
            ),
            (Way::Fallback, Way::Fallback) => {}
            (Way::HandWritten { version: was }, Way::HandWritten { version: is }) if was <= is => {
                self.carried(old, new, was < is, place, losses)
            }
            _ => self.breaking(
                place,
                format!("`{}` is older than the version that wrote it", new.codec),
                "never lower a codec's `version`",
            ),
        }
    }

    fn carried(&mut self, old: &Opaque, new: &Opaque, raised: bool, place: &Place, losses: &mut Vec<Arc<Loss>>) {
        let raise =
            format!("raise the `version` of `{}`, and read the old form where `input.version()` is lower", new.codec);
        if raised {
            self.compatible(place, format!("`{}` has a higher version", new.codec));
        }
        let (Some(was), Some(is)) = (&old.carries, &new.carries) else { return };
        if !raised && was.len() == is.len() && was.iter().zip(is).any(|(was, is)| was.name != is.name) {
            self.breaking(place, "its list of carried fields changed, with the same version".to_owned(), &raise);
        }
        let by_name = |fields: &'_ [Field]| {
            fields.iter().map(|field| (field.name.clone(), field.shape.clone())).collect::<HashMap<_, _>>()
        };
        let (was, is) = (by_name(was), by_name(is));
        for (name, shape) in &was {
            let place = place.then(&format!(".{name}"));
            match is.get(name) {
                None if raised => {
                    let fix = "carry it again, unless it was only renamed";
                    losses.push(self.lossy(&place, "no longer carried".to_owned(), fix));
                }
                None => self.breaking(&place, "no longer carried, with the same version".to_owned(), &raise),
                Some(now) if !raised && self.writer.part(shape).header() != self.reader.part(now).header() => {
                    self.breaking(&place, format!("`{shape}` changed, with the same version of its carrier"), &raise);
                }
                Some(_) => {}
            }
        }
        for name in is.keys().filter(|name| !raised && !was.contains_key(*name)) {
            self.breaking(&place.then(&format!(".{name}")), "newly carried, with the same version".to_owned(), &raise);
        }
    }
}
