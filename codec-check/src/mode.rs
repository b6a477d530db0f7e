//! What `TUPLEWIRE_LOCK` permits.

use tuplewire_core::internal::head;

pub const VARIABLE: &str = "TUPLEWIRE_LOCK";

#[derive(Default)]
pub struct Mode {
    pub updates: bool,
    allowed: Vec<String>,
}

impl Mode {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.split_once(':').map_or((text.trim(), None), |(word, names)| (word.trim(), Some(names))) {
            ("", None) => Ok(Self::default()),
            (word, None) if word.eq_ignore_ascii_case("update") => Ok(Self { updates: true, allowed: Vec::new() }),
            (word, Some(names)) if word.eq_ignore_ascii_case("allow") => {
                let allowed = names.split(',').map(|name| head(name.trim().trim_start_matches("allow:")).to_owned());
                Ok(Self { updates: true, allowed: allowed.collect() })
            }
            _ => Err(format!("`{VARIABLE}` must be `update` or `allow:Type,OtherType`, not {text:?}")),
        }
    }

    pub fn allows(&self, type_name: &str) -> bool {
        self.allowed.iter().any(|allowed| allowed == head(type_name))
    }
}
