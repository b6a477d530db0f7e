//! Addresses and networks.

use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::str::FromStr;

use super::form::{Form, Parsed, TextForm, WRONG_FORM, always, quoted};

pub(super) const FORMS: &[&dyn TextForm] = &[
    &address::<Ipv4Addr>("struct std.Ipv4Addr { octets: [u8; 4] }", "192.0.2.1"),
    &address::<Ipv6Addr>("struct std.Ipv6Addr { octets: [u8; 16] }", "2001:db8::1"),
    &address::<IpAddr>("enum std.IpAddr { V4 { 0: std.Ipv4Addr }, V6 { 0: std.Ipv6Addr } }", "192.0.2.1"),
    &address::<SocketAddrV4>("struct std.SocketAddrV4 { ip: std.Ipv4Addr, port: u16 }", "192.0.2.1:80"),
    &address::<SocketAddrV6>("struct std.SocketAddrV6 { ip: std.Ipv6Addr, port: u16 }", "[2001:db8::1]:80"),
    &address::<SocketAddr>(
        "enum std.SocketAddr { V4 { 0: std.SocketAddrV4 }, V6 { 0: std.SocketAddrV6 } }",
        "192.0.2.1:80",
    ),
    &network::<Ipv4Addr>("struct ipnet.Ipv4Net { addr: std.Ipv4Addr, prefix_len: u8 }", "192.0.2.0/24"),
    &network::<Ipv6Addr>("struct ipnet.Ipv6Net { addr: std.Ipv6Addr, prefix_len: u8 }", "2001:db8::/32"),
    // A variant's index, an address and a length are also the body of an `IpAddr` and a length.
    &network::<IpAddr>("enum ipnet.IpNet { V4 { 0: ipnet.Ipv4Net }, V6 { 0: ipnet.Ipv6Net } }", "192.0.2.0/24"),
];

const fn address<A: Display + FromStr>(definition: &'static str, example: &'static str) -> Form<A> {
    Form {
        definition,
        example,
        is_valid: always,
        print: |address, out| quoted(address, out),
        parse: |text| text.parse().map_err(|_| WRONG_FORM),
        canonical: None,
    }
}

const fn network<A: Copy + Display + FromStr + Into<IpAddr>>(
    definition: &'static str,
    example: &'static str,
) -> Form<(A, u8)> {
    Form {
        definition,
        example,
        is_valid: |&(address, length)| length <= if address.into().is_ipv4() { 32 } else { 128 },
        print: |(address, length), out| quoted(format_args!("{address}/{length}"), out),
        parse: parse_network,
        canonical: None,
    }
}

fn parse_network<A: FromStr>(text: &str) -> Parsed<(A, u8)> {
    let (address, length) = text.split_once('/').ok_or("it lacks the length of its prefix")?;
    address.parse().ok().zip(length.parse().ok().filter(|_| !length.starts_with('+'))).ok_or(WRONG_FORM)
}
