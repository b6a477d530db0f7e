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
            let (_, body) = self.body(position)?;
            self.print(position, body, &mut json).map_err(|why| self.unreadable(position, &why))?;
        }
        json.push('}');
        Ok(json)
    }

    fn print(&self, position: usize, body: &[u8], json: &mut String) -> tuplewire_core::Result<()> {
        print_body(&*self.schema(position)?, body, 0, self.registry, self.registry.limits(), json)
    }
}
