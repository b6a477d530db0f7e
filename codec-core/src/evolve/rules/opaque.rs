//! The rules for hand-written and fallback bodies.

use std::collections::HashMap;

use super::{Place, Resolver};
use crate::evolve::Class;
use crate::schema::{Field, Opaque, Way};

impl Resolver<'_> {
    /// An opaque body is never rewritten, so its codec must be able to read it as it is.
    pub(super) fn opaque(&mut self, old: &Opaque, new: &Opaque, place: &Place) {
        if old.codec != new.codec {
            let fix = format!("restore the codec; if it was only renamed, give it `name = \"{}\"`", old.codec);
            return self.breaking(place, format!("was written by `{}`, is read by `{}`", old.codec, new.codec), &fix);
        }
        match (old.way, new.way) {
            (Way::Fallback, Way::Fallback) => {}
            (Way::HandWritten { version: was }, Way::HandWritten { version: is }) if was <= is => {
                self.carried(old, new, was < is, place)
            }
            _ => self.breaking(
                place,
                format!("`{}` is older than the version that wrote it", new.codec),
                "never lower a codec's `version`",
            ),
        }
    }

    fn carried(&mut self, old: &Opaque, new: &Opaque, raised: bool, place: &Place) {
        let raise =
            format!("raise the `version` of `{}`, and read the old form where `input.version()` is lower", new.codec);
        if raised {
            self.compatible(place, format!("`{}` has a higher version", new.codec));
        }
        let (Some(was), Some(is)) = (&old.carries, &new.carries) else { return };
        let by_name = |fields: &'_ [Field]| {
            fields.iter().map(|field| (field.name.clone(), field.shape.clone())).collect::<HashMap<_, _>>()
        };
        let (was, is) = (by_name(was), by_name(is));
        for (name, shape) in &was {
            let place = place.then(&format!(".{name}"));
            match is.get(name) {
                None if raised => {
                    self.note(
                        &place,
                        Class::Lossy,
                        "no longer carried".to_owned(),
                        Some("carry it again, unless it was only renamed"),
                    );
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
