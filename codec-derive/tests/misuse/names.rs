use tuplewire::Codec;

#[derive(Codec)]
struct Pins {
    #[codec(name = "renamed")]
    own_codec: u8,
    #[codec(fixed, name = "Wide")]
    fixed: u32,
    #[codec(serde, name = "geo::Point")]
    path: u8,
    #[codec(serde, name = "Vec<Point")]
    unclosed: u8,
}

#[derive(Codec)]
#[codec(namespace = "orders", name = "shop.Order")]
struct Twice;

#[derive(Codec)]
#[codec(namespace = "orders.")]
struct Dotted;

mod unquoted {
    tuplewire::namespace!(orders);
}

mod spaced {
    tuplewire::namespace!("my orders");
}

mod two {
    tuplewire::namespace!("orders");
    tuplewire::namespace!("users");
}

fn main() {}
