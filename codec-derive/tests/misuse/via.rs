use std::net::IpAddr;

use tuplewire::via::{As, Text};
use tuplewire::{Codec, CodecFor, Reader, Result, Writer};

#[derive(Clone)]
struct Foreign;

struct ForeignCodec;

impl CodecFor<Foreign> for ForeignCodec {
    fn encode(_: &Foreign, _: &mut Writer) -> Result<()> {
        Ok(())
    }

    fn decode(_: &mut Reader) -> Result<Foreign> {
        Ok(Foreign)
    }
}

#[derive(Codec)]
struct Fields {
    #[codec(via = Text)]
    not_mirrored: Option<IpAddr>,
    #[codec(via = Text)]
    no_text: Foreign,
    #[codec(via = As<u32>)]
    no_conversion: Foreign,
    #[codec(via = ForeignCodec)]
    no_adapter: Foreign,
    #[codec(with = ForeignCodec)]
    inside: Option<Foreign>,
}

#[derive(Codec)]
struct Generic<T>(#[codec(via = Text)] T, #[codec(via = Text)] Foreign);

#[derive(Codec)]
struct Attributes<'a> {
    #[codec(via = Text, serde)]
    both: IpAddr,
    #[codec(via = Text, skip)]
    skipped: u8,
    #[codec(into = u8)]
    on_a_field: u8,
    #[codec(via = Text)]
    borrowed: &'a str,
}

#[derive(Codec)]
#[codec(into = u8)]
struct OnlyInto(u8);

#[derive(Codec)]
#[codec(try_from = u8)]
struct OnlyFrom(u8);

#[derive(Codec)]
#[codec(into = u8, from = u16)]
struct TwoStandIns(u8);

#[derive(Codec)]
#[codec(into = u8, from = u8, try_from = u8)]
struct TwoWaysIn(u8);

#[derive(Codec)]
#[codec(into = u8, from = u8, name = "Other")]
struct Named(#[codec(default)] u8);

#[derive(Codec, Clone)]
#[codec(into = u8, try_from = u8)]
struct Unconverted(u8);

#[derive(Codec, Clone)]
#[codec(into = Foreign, from = Foreign)]
struct ForeignStandIn(u8);

fn main() {}
