#![allow(non_camel_case_types)]

extern crate tuplewire;

#[derive(tuplewire::Codec)]
pub struct gen<'gen> {
    gen: &'gen str,
}

#[derive(tuplewire::Codec)]
pub enum Choice<gen> {
    gen { gen: gen },
    Other,
}

pub struct Point {
    gen: u8,
}

pub struct PointCodec;

#[tuplewire::codec(carries(gen))]
impl tuplewire::CodecFor<Point> for PointCodec {
    fn encode(point: &Point, out: &mut tuplewire::Writer) -> tuplewire::Result<()> {
        out.put(&point.gen)
    }

    fn decode(input: &mut tuplewire::Reader) -> tuplewire::Result<Point> {
        input.get().map(|gen| Point { gen })
    }
}
