#[derive(wire::Codec)]
pub struct Dropped;
