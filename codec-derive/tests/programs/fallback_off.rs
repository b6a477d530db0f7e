#[derive(tuplewire::Codec)]
pub struct Person {
    #[codec(serde)]
    age: u32,
}
