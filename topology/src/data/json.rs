//! A tuple as JSON.

use tuplewire_json::internal::{Schemas, print_body, print_string};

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
            let (_, body) = self.body(&position)?;
            self.print(position, body, &mut json).map_err(|why| self.unreadable(position, &why))?;
        }
        json.push('}');
        Ok(json)
    }

    fn print(&self, position: usize, body: &[u8], json: &mut String) -> tuplewire_core::Result<()> {
        let (registry, held) = (self.registry, &self.layout.types[position]);
        // This worker may never have met a composition that another one sends.
        let schema = match registry.by_name(&held.name) {
            Ok((header, schema)) if header == held.header() => schema,
            _ => registry.by_header(held.header())?,
        };
        print_body(&schema, body, 0, registry, registry.limits(), json)
    }
}
