//! The codec for `tokio_util`.

use std::io;

use futures_util::{SinkExt, StreamExt, future};
use tokio_util::codec::{FramedRead, FramedWrite};
use tuplewire::stream::{Compression, StreamCodec};
use tuplewire::{ErrorKind, Value};

use crate::{Order, later, order, orders, registry, salvage};

fn run<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(work)
}

#[test]
fn two_versions_talk_over_a_narrow_pipe() {
    let (near, far) = tokio::io::duplex(7);
    let send = async {
        let mut out = FramedWrite::new(near, StreamCodec::new(&registry::<Order>()).compression(Compression::Lz4));
        for value in [Value::new(order(1)), Value::new("between".to_owned()), Value::new(order(2))] {
            out.send(value).await.unwrap();
        }
    };
    let input = FramedRead::new(far, StreamCodec::<Value>::new(&registry::<later::Order>()));
    let ((), values) = run(future::join(send, input.map(Result::unwrap).collect::<Vec<_>>()));
    let ids: Vec<_> = values.iter().map(|value| value.downcast_ref().map(|it: &later::Order| it.id)).collect();
    assert_eq!(ids, [Some(1), None, Some(2)]);
}

#[test]
fn it_has_the_bytes_of_a_file_and_reports_a_tear() {
    let registry = registry::<Order>();
    let mut out = FramedWrite::new(Vec::new(), StreamCodec::new(&registry));
    run(out.send(order(3))).unwrap();
    assert_eq!(salvage(&out.into_inner()[..], &registry), (vec![3], vec![]));

    let (stream, ends) = orders(0..6, 3, Compression::Zstd);
    let input = FramedRead::new(&stream[..stream.len() - 1], StreamCodec::<Order>::new(&registry));
    let mut outcomes: Vec<io::Result<Order>> = run(input.collect());
    let tear: tuplewire::Error = outcomes.pop().unwrap().unwrap_err().downcast().unwrap();
    assert_eq!((tear.kind(), tear.offset()), (ErrorKind::Truncated, Some(ends[0])));
    assert_eq!(Vec::from_iter(outcomes.into_iter().map(Result::unwrap)), [order(0), order(1), order(2)]);
}
