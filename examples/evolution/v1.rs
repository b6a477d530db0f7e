//! The first of three versions of one program. Run each with the same directory.

mod exchange;

#[derive(tuplewire::Codec, Debug)]
struct Person {
    name: String,
    age: u32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    exchange::run("v1", &Person { name: "first".to_owned(), age: 1 })
}
