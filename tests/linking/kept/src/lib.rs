#[derive(wire::Codec)]
pub struct Kept;
