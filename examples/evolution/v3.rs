//! The third version renames one field, moves one and drops one.

mod exchange;

#[derive(tuplewire::Codec, Debug)]
struct Person {
    age: u32,
    #[codec(alias = "name")]
    full_name: String,
    #[codec(default)]
    tags: Vec<String>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    exchange::run("v3", &Person { age: 3, full_name: "third".to_owned(), tags: vec!["newer".to_owned()] })
}
