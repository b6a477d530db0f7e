use tuplewire::{Codec, CodecFor, Reader, Result, Writer, from_slice, to_vec};

use crate::assert_travels;

#[derive(Codec, Clone, Copy, Debug, PartialEq)]
struct Wide(u64);

#[derive(Codec, Clone, Copy, Debug, PartialEq)]
#[repr(C, packed)]
struct Header {
    kind: u8,
    length: u32,
    #[codec(fixed)]
    sums: [u16; 2],
    wide: Wide,
    #[codec(serde)]
    port: u16,
}

#[test]
fn a_packed_struct_has_the_bytes_of_a_plain_one() {
    let header = Header { kind: 1, length: 300, sums: [2, 3], wide: Wide(4), port: 5 };
    assert_eq!(to_vec(&header).unwrap(), [1, 0xac, 2, 2, 0, 3, 0, 4, 1, 5]);
    // An odd size puts the items at every alignment.
    assert_travels(&vec![header; 8]);
}

#[test]
fn a_packed_struct_may_be_generic() {
    #[derive(Codec, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    #[repr(packed(2))]
    struct Pair<T: Copy>(u8, T);
    assert_travels(&[Pair(1, u64::MAX); 4]);
}

#[test]
fn a_field_that_is_aligned_or_skipped_need_not_be_copy() {
    #[derive(Codec)]
    struct Byte(u8);
    #[derive(Codec)]
    #[repr(C, packed)]
    struct Tight(Byte, u32, #[codec(skip, default = Box::default)] Box<u8>);
    #[derive(Codec)]
    #[repr(C, packed(8))]
    struct Loose(u8, String);
    let body = to_vec(&(Tight(Byte(1), 2, Box::new(9)), Loose(3, "a".into()))).unwrap();
    assert_eq!(body, [1, 2, 3, 1, b'a']);
    let (tight, loose): (Tight, Loose) = from_slice(&body).unwrap();
    assert_eq!((tight.0.0, tight.1, *{ tight.2 }, loose.1), (1, 2, 0, "a".into()));
}

#[test]
fn a_packed_struct_may_have_a_destructor() {
    #[derive(Codec, Debug, PartialEq)]
    #[repr(C, packed)]
    struct Handle(u8, u32);
    impl Drop for Handle {
        fn drop(&mut self) {}
    }
    assert_travels(&Handle(1, 2));
}

#[test]
fn a_guarded_codec_takes_a_packed_struct() {
    #[derive(Codec, Clone, Copy, Debug, PartialEq)]
    #[codec(with = FrameCodec)]
    #[repr(C, packed)]
    struct Frame(u8, u32, u64);
    struct FrameCodec;
    #[tuplewire::codec(carries(0, 1), omits(2))]
    impl CodecFor<Frame> for FrameCodec {
        fn encode(frame: &Frame, out: &mut Writer) -> Result<()> {
            out.put(&(frame.0, frame.1))
        }

        fn decode(input: &mut Reader) -> Result<Frame> {
            Ok(Frame(input.get()?, input.get()?, 0))
        }
    }
    assert_travels(&Frame(1, 2, 0));
}

#[test]
fn an_aligned_field_is_written_from_where_it_lies() {
    #[derive(Codec)]
    #[repr(C, packed)]
    struct Block(u32, [u8; 1 << 20]);
    static BLOCK: Block = Block(1, [2; 1 << 20]);
    let small_stack = std::thread::Builder::new().stack_size(1 << 18);
    let body = small_stack.spawn(|| to_vec(&BLOCK)).unwrap().join().unwrap().unwrap();
    assert_eq!((body.len(), &body[..2]), (1 + (1 << 20), &[1, 2][..]));
}
