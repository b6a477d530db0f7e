//! url's `Url`, which travels as its text.

use url::Url;

use crate::Result;
use crate::types::named::unencodable;
use crate::types::twin::{refuse, twin_codec};

twin_codec! {
    for Url as str,
    write: |url, out| faithful_text(url)?.write_wire(out),
    read: |input| {
        let at = input.rest;
        Self::parse(input.text()?).or_else(|why| {
            let reason = format_args!("the text is not a URL ({why}); read it as a `String`");
            refuse(at, reason, |number| Self::parse(&format!("https://example.org/{number}")).ok())
        })
    },
}

/// The setters can make a `Url` whose text parses as another, or as none. The reader cannot tell, since it must also
/// take the spellings that a `String` may have had.
fn faithful_text(url: &Url) -> Result<&str> {
    match Url::parse(url.as_str()) {
        Ok(parsed) if parsed == *url => Ok(url.as_str()),
        _ => Err(unencodable("a `Url` whose text does not parse back to it has no encoding; send it as a `String`")),
    }
}
