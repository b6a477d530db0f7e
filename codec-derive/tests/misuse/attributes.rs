use tuplewire::Codec;

#[derive(Codec)]
#[codec(id = 1, transparent)]
struct Generic<T>(T, u8);

#[derive(Codec)]
#[codec(name = "two words")]
struct Fields {
    #[codec(skipp)]
    a: u8,
    #[codec(skip, fixed)]
    b: u32,
    #[codec(alias = "a")]
    c: u8,
    #[codec(serde, with = Other)]
    d: u8,
}

#[derive(Codec)]
enum Variants {
    #[codec(other)]
    A(u8),
    #[codec(other)]
    B,
}

#[derive(Codec)]
union Either {
    a: u8,
}

#[tuplewire::codec(carries(a), omits(a))]
impl tuplewire::CodecFor<Fields> for Either {
    fn encode(_: &Fields, _: &mut tuplewire::Writer) -> tuplewire::Result<()> {
        todo!()
    }

    fn decode(_: &mut tuplewire::Reader) -> tuplewire::Result<Fields> {
        todo!()
    }
}

fn main() {}

#[derive(Codec)]
struct Habits {
    #[codec(default = 5)]
    a: u8,
    #[codec(rename = "c")]
    b: u8,
}

#[derive(Codec)]
struct MoreHabits<'a, T> {
    #[codec(borrow)]
    a: &'a str,
    #[codec(bound = "T: Codec")]
    b: T,
    #[codec(alias = "c", alias = "c")]
    c: u8,
}

#[derive(Codec)]
#[codec(default)]
enum Misplaced {
    #[codec(skip)]
    Cached(u8),
}
