//! A tuple as JSON.

use tuplewire_json::internal::{print_body, print_string};

use super::Tuple;
use crate::Error;

impl Tuple<'_> {
    /// Its fields as a JSON object on one line, such as `{"word":"to","count":2}`. It needs the feature `json`.
    ///
    /// # Errors
    /// If a value cannot be read.
    pub fn to_json(&self) -> Result<String, Error> {
        let mut json = String::from("{");
        for (position, name) in self.fields().iter().enumerate() {
            if position > 0 {
                json.push(',');
            }
            print_string(name, &mut json);
            json.push(':');
            self.print(position, &mut json)?;
        }
        json.push('}');
        Ok(json)
    }

    pub(crate) fn print(&self, position: usize, json: &mut String) -> Result<(), Error> {
        let ((_, body), limits) = (self.body(position)?, self.registry.limits());
        let printed = self.schema(position).and_then(|schema| print_body(schema, body, 0, self.registry, limits, json));
        printed.map_err(|why| self.unreadable(position, &why))
    }
}
