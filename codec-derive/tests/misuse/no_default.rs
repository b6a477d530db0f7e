use tuplewire::Codec;

struct Socket;

#[derive(Codec)]
struct Price(u32);

#[derive(Codec)]
struct Order {
    #[codec(skip)]
    socket: Socket,
    #[codec(default)]
    price: Price,
}

fn main() {}
