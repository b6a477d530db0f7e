//! The second version adds two fields.

mod exchange;

#[derive(tuplewire::Codec, Debug)]
struct Person {
    name: String,
    email: Option<String>,
    age: u32,
    #[codec(default)]
    tags: Vec<String>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    exchange::run(
        "v2",
        &Person {
            name: "second".to_owned(),
            email: Some("second@example.org".to_owned()),
            age: 2,
            tags: vec!["new".to_owned()],
        },
    )
}
