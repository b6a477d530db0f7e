#[derive(tuplewire::Codec)]
struct Person {
    #[codec(serde)]
    age: u32,
}

fn main() {}
