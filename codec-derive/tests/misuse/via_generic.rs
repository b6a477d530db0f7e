use tuplewire::Codec;
use tuplewire::via::Text;

struct Foreign;

#[derive(Codec)]
struct Tagged<T>(#[codec(via = Text)] T);

#[derive(Codec)]
struct Holder {
    tagged: Vec<Tagged<Foreign>>,
}

fn main() {
    let _ = tuplewire::to_vec(&Tagged(Foreign));
}
