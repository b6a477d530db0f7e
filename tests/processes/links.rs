//! Two hosts, and between them a proxy that tampers with the tuples' direction.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use tuplewire_tests::{assert_mentions, eventually};

use crate::program::{address, scenario};

const HELLO: usize = 46;
const PROOF: usize = 32;
const FRAME_HEADER: usize = 17;

fn take(from: &mut TcpStream, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    from.read_exact(&mut bytes).map(|()| bytes).unwrap()
}

/// Passes the handshake and five frames, and hands the next one with a body to `tamper`.
fn reports(tamper: fn(Vec<u8>, &mut TcpStream)) -> [String; 2] {
    let (proxy, hidden, second) = (TcpListener::bind(address()).unwrap(), address(), address());
    let hosts =
        format!("endless --tuplewire-peer-timeout-secs 3 --tuplewire-hosts {},{second}", proxy.local_addr().unwrap());
    let mut first = scenario(&format!("{hosts} --tuplewire-index 0 --tuplewire-listen {hidden}"));
    let mut from = eventually("the first host", || TcpStream::connect(&hidden).ok());
    let mut second = scenario(&format!("{hosts} --tuplewire-index 1"));
    // The first host waits only so long for a hello, so it is called again when the second is there.
    let (mut to, _) = proxy.accept().unwrap();
    from = from.peer_addr().and_then(TcpStream::connect).unwrap();
    let (mut back_from, mut back_to) = (to.try_clone().unwrap(), from.try_clone().unwrap());
    std::thread::spawn(move || (io::copy(&mut back_from, &mut back_to), back_to.shutdown(Shutdown::Write)));
    let mut pass = |length| Some(take(&mut from, length)).inspect(|bytes| to.write_all(bytes).unwrap()).unwrap();
    let [.., length] = [HELLO, PROOF, 4].map(&mut pass);
    pass(u32::from_be_bytes(length.try_into().unwrap()) as usize);
    for number in 0.. {
        let mut frame = take(&mut from, FRAME_HEADER);
        frame.extend(take(&mut from, u64::from_be_bytes(frame.as_chunks().0[0]) as usize));
        if number >= 5 && frame.len() > FRAME_HEADER {
            tamper(frame, &mut to);
            break;
        }
        to.write_all(&frame).unwrap();
    }
    [first.fails(), second.fails()].map(|report| Some(report).filter(|report| report.lines().count() == 1).unwrap())
}

#[test]
fn a_link_cut_in_mid_frame() {
    let [_, second] = reports(|frame, to| {
        to.write_all(&frame[..frame.len() - 3]).and_then(|()| to.shutdown(Shutdown::Write)).unwrap()
    });
    assert_mentions(second, ["worker 1 lost its connection to worker 0"]);
}

#[test]
fn a_flipped_bit_is_reported_on_both_hosts() {
    let reports = reports(|mut frame, to| {
        *frame.last_mut().unwrap() ^= 4;
        to.write_all(&frame).unwrap();
    });
    reports.into_iter().for_each(|report| assert_mentions(report, ["worker 1 got a damaged frame from worker 0"]));
}

#[test]
fn a_frame_that_claims_an_exabyte() {
    let [_, second] = reports(|frame, to| to.write_all(&[&(1u64 << 60).to_be_bytes(), &frame[8..]].concat()).unwrap());
    assert_mentions(second, ["claims 1152921504606846976 bytes"]);
}

#[test]
fn a_link_that_falls_silent() {
    let [_, second] = reports(|_, _| {});
    assert_mentions(second, ["worker 0", "has not answered worker 1"]);
}
