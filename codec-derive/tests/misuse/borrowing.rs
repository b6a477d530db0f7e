use std::borrow::Cow;

use tuplewire::Codec;

#[derive(Codec)]
struct Event {
    level: &'static str,
}

#[derive(Codec)]
enum Nested {
    Tags(Vec<Option<&'static str>>),
}

#[derive(Codec)]
struct View<'a>(&'a str);

#[derive(Codec)]
struct Kept {
    views: Vec<View<'static>>,
}

#[derive(Codec)]
struct Pointing<'a, T> {
    item: &'a T,
}

#[derive(Codec)]
struct Fallback<'a> {
    #[codec(serde)]
    text: Cow<'a, str>,
}

// Using the types adds no error.
fn main() {
    let body = tuplewire::to_vec(&Event { level: "info" }).unwrap();
    let _: (Event, Nested, Kept, Pointing<u8>, Fallback) = tuplewire::from_slice(&body).unwrap();
}
