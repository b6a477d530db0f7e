//! What a codec for tokio needs: appending to a `BytesMut`, and errors that become an `io::Error`.

use std::io;

use bytes::BytesMut;
use tuplewire::{Codec, CodecFor, Error, ErrorKind, Limits, Reader, Registry, Value, Writer, encode_into_bytes};

#[derive(Codec, Clone, Debug, PartialEq)]
struct Frame {
    payload: BytesMut,
    sent: std::time::SystemTime,
}

fn frame(length: usize) -> Frame {
    Frame { payload: BytesMut::zeroed(length), sent: std::time::UNIX_EPOCH }
}

#[test]
fn a_bytes_mut_gains_what_a_vec_does() {
    let registry = Registry::builder().register::<Frame>().build().unwrap();
    let (mut bytes, mut vec) = (BytesMut::from("before"), b"before".to_vec());
    let earlier = bytes.split_to(2).freeze();
    for frame in [0, 3 << 20, 200].map(frame) {
        encode_into_bytes(&frame, &mut bytes).unwrap();
        tuplewire::encode_into(&frame, &mut vec).unwrap();
        registry.encode_into_bytes(&frame, &mut bytes).unwrap();
        registry.encode_into(&frame, &mut vec).unwrap();
        registry.encode_any_into_bytes(&Value::new(frame.clone()), &mut bytes).unwrap();
        registry.encode_any_into(&Value::new(frame), &mut vec).unwrap();
    }
    assert!([&earlier[..], &bytes].concat() == vec);
}

#[test]
fn an_error_leaves_nothing_in_the_buffer_or_in_the_next_message() {
    let registry = Registry::builder().register::<Frame>().build().unwrap();
    let bad = Frame { sent: std::time::UNIX_EPOCH - std::time::Duration::from_secs(1), ..frame(9) };
    let mut buffer = BytesMut::from("a");
    assert_eq!(encode_into_bytes(&bad, &mut buffer).unwrap_err().path(), "Frame.sent");
    assert_eq!(registry.encode_into_bytes(&bad, &mut buffer).unwrap_err().path(), "Frame.sent");
    assert_eq!(registry.encode_any_into_bytes(&Value::new(bad), &mut buffer).unwrap_err().path(), "Frame.sent");
    let limits = Limits::new().max_size(2);
    let error = tuplewire::encode_into_bytes_with_limits("bc", &mut buffer, limits).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    tuplewire::encode_into_bytes_with_limits("b", &mut buffer, limits).unwrap();
    assert_eq!(buffer, "a\x01b");
}

#[test]
fn a_hand_written_codec_can_append_to_a_bytes_mut_of_its_own() {
    struct Nested;

    impl CodecFor<u8> for Nested {
        fn encode(value: &u8, out: &mut Writer) -> tuplewire::Result<()> {
            let mut inner = BytesMut::new();
            encode_into_bytes(value, &mut inner)?;
            out.put(&inner)
        }

        fn decode(input: &mut Reader) -> tuplewire::Result<u8> {
            tuplewire::from_slice(input.get()?)
        }
    }

    #[derive(Codec)]
    struct Outer(u8, #[codec(with = Nested)] u8);

    let mut buffer = BytesMut::new();
    encode_into_bytes(&Outer(5, 7), &mut buffer).unwrap();
    assert_eq!(buffer[..], [5, 1, 2, 1, 7]);
}

#[test]
fn an_error_becomes_an_io_error_and_comes_back() {
    fn read(body: &[u8]) -> io::Result<(u8, bool)> {
        Ok(tuplewire::from_slice(body)?)
    }
    assert_eq!(read(&[1]).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    let error = read(&[1, 2]).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::InvalidData);
    let text = error.to_string();
    let original: Error = error.downcast().unwrap();
    assert_eq!((original.kind(), original.offset(), original.to_string()), (ErrorKind::Invalid, Some(1), text));

    let misuse = Registry::builder().register_named("NoSuchType", None).build().unwrap_err();
    assert_eq!(io::Error::from(misuse).kind(), io::ErrorKind::InvalidInput);
}
