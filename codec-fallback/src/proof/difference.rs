//! What the ways of comparing two values share.

/// How often a payload is read again to see what varies by itself. A hash table of two entries has the same
/// order in all these readings less than once in a trillion times.
pub const REREADS: usize = 64;

/// Where the value that arrives is not the one that is sent, and how.
#[derive(Clone)]
pub struct Difference {
    pub path: String,
    pub what: String,
}

impl Difference {
    pub fn at_root(what: &str) -> Self {
        Self { path: String::new(), what: what.to_owned() }
    }
}
