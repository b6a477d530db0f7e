//! Asks the mock for a group's offset. A `Consumer` would have to join the group, and so take the partition away.

use std::io::{Read, Write};
use std::net::TcpStream;

use tuplewire::kafka::MockCluster;

fn string(text: &str) -> Vec<u8> {
    [&(text.len() as i16).to_be_bytes(), text.as_bytes()].concat()
}

/// What `group` has committed for partition 0 of `in`, or -1. The request is version 1 of Kafka's `OffsetFetch`.
pub fn offset(cluster: &MockCluster) -> i64 {
    let one = 1i32.to_be_bytes();
    let header = [&9i16.to_be_bytes()[..], &1i16.to_be_bytes(), &one, &string("test")].concat();
    let partition = [&one[..], &string("in"), &one, &0i32.to_be_bytes()].concat();
    let request = [&header[..], &string("group"), &partition].concat();

    let mut broker = TcpStream::connect(cluster.properties().get("bootstrap.servers").unwrap()).unwrap();
    broker.write_all(&[&(request.len() as i32).to_be_bytes()[..], &request].concat()).unwrap();

    // The answer has its length, the request's number, the same partition, and then the offset.
    let mut answer = vec![0; 4 + 4 + partition.len() + 8];
    broker.read_exact(&mut answer).unwrap();
    let (start, offset) = answer.split_last_chunk().unwrap();
    assert!(start.ends_with(&partition));
    i64::from_be_bytes(*offset)
}
