use tuplewire::Codec;

#[derive(Codec)]
#[repr(C, packed)]
struct Packed {
    kind: u8,
    name: String,
}

#[derive(Codec)]
struct Packet {
    kind: u8,
    tail: [u8],
}

fn main() {}

union Bits {
    byte: u8,
}

struct BitsCodec;

#[tuplewire::codec(carries(byte))]
impl tuplewire::CodecFor<Bits> for BitsCodec {
    fn encode(_: &Bits, _: &mut tuplewire::Writer) -> tuplewire::Result<()> {
        Ok(())
    }

    fn decode(_: &mut tuplewire::Reader) -> tuplewire::Result<Bits> {
        Ok(Bits { byte: 0 })
    }
}
