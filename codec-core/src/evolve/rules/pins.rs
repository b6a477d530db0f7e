//! The fix for a foreign type that has another Rust name than it had.

use super::Resolver;
use super::shapes::ADD_ANOTHER_FIELD;
use crate::schema::Shape;

impl Resolver<'_> {
    /// `None` unless a field has kept its codec, and the type that it carries has another name.
    pub(super) fn pinning_fix(&self, old: &Shape, new: &Shape) -> Option<String> {
        let (Shape::Named(was), Shape::Named(is)) = (old, new) else { return None };
        let was = self.writer.definition(was);
        let is = self.reader.definition(is);
        let (written, read) = was.opaque().zip(is.opaque()).filter(|_| !was.is_user_type && !is.is_user_type)?;
        (written.codec == read.codec).then(|| {
            let name = &written.subject;
            format!("if the type was only renamed, put `name = \"{name}\"` beside the field's codec; if not, {ADD_ANOTHER_FIELD}")
        })
    }
}
