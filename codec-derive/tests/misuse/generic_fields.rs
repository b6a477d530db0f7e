use std::collections::BTreeSet;

use tuplewire::Codec;

struct Bag<T>(T);

#[derive(Codec)]
struct Shop<T> {
    bag: Bag<T>,
}

#[derive(Codec)]
struct Index<K> {
    keys: BTreeSet<K>,
}

#[derive(Codec)]
struct Gaps<T>(#[codec(fixed)] Vec<T>);

fn main() {
    let _ = tuplewire::to_vec(&Gaps(vec![Some(1u32)]));
}
