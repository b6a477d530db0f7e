//! ipnet's networks. An address keeps its host bits.

use std::net::{Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use crate::types::named::{enum_codec, struct_codec};

struct_codec! {
    #[newcomer]
    Ipv4Net as "ipnet.Ipv4Net" { addr: Ipv4Addr, prefix_len: u8 }
    split: |net| Ok((net.addr(), net.prefix_len())),
    join: |addr, prefix_len| Self::new(addr, prefix_len).ok(),
    sample: |seed| Self::new(Ipv4Addr::from_bits(seed as u32), (seed % 33) as u8).unwrap_or_default(),
}

struct_codec! {
    #[newcomer]
    Ipv6Net as "ipnet.Ipv6Net" { addr: Ipv6Addr, prefix_len: u8 }
    split: |net| Ok((net.addr(), net.prefix_len())),
    join: |addr, prefix_len| Self::new(addr, prefix_len).ok(),
    sample: |seed| Self::new(Ipv6Addr::from_bits(seed), (seed % 129) as u8).unwrap_or_default(),
}

enum_codec!(#[newcomer] IpNet as "ipnet.IpNet" { 0 V4(Ipv4Net), 1 V6(Ipv6Net) });
