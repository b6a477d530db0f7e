//! Times, addresses, paths and `Result`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::named::{enum_codec, sample_nanos, struct_codec, unencodable};
use crate::Codec;
use crate::codec::Describer;
use crate::schema::Shape;
use crate::wire::Writer;

fn duration(secs: u64, nanos: u32) -> Option<Duration> {
    (nanos < 1_000_000_000).then(|| Duration::new(secs, nanos))
}

struct_codec! {
    Duration as "std.Duration" { secs: u64, nanos: u32 }
    split: |span| Ok((span.as_secs(), span.subsec_nanos())),
    join: duration,
    sample: |seed| Duration::new(seed as u64, sample_nanos(seed)),
}

struct_codec! {
    SystemTime as "std.SystemTime" { secs_since_epoch: u64, nanos_since_epoch: u32 }
    split: |time| match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(since) => Ok((since.as_secs(), since.subsec_nanos())),
        Err(_) => Err(unencodable(
            "a `SystemTime` before 1970 has no encoding; use a signed number, or a type of chrono, jiff or time",
        )),
    },
    join: |secs, nanos| SystemTime::UNIX_EPOCH.checked_add(duration(secs, nanos)?),
    sample: |seed| SystemTime::UNIX_EPOCH + Duration::new(u64::from(seed as u32), sample_nanos(seed)),
}

struct_codec! {
    Ipv4Addr as "std.Ipv4Addr" { octets: [u8; 4] }
    split: |address| Ok((address.octets(),)),
    join: |octets| Some(octets.into()),
}

struct_codec! {
    Ipv6Addr as "std.Ipv6Addr" { octets: [u8; 16] }
    split: |address| Ok((address.octets(),)),
    join: |octets| Some(octets.into()),
}

struct_codec! {
    SocketAddrV4 as "std.SocketAddrV4" { ip: Ipv4Addr, port: u16 }
    split: |address| Ok((*address.ip(), address.port())),
    join: |ip, port| Some(Self::new(ip, port)),
}

struct_codec! {
    SocketAddrV6 as "std.SocketAddrV6" { ip: Ipv6Addr, port: u16 }
    split: |address| match (address.scope_id(), address.flowinfo()) {
        (0, 0) => Ok((*address.ip(), address.port())),
        _ => Err(unencodable(
            "an IPv6 scope ID or flow label has no encoding; clear it, or send it in a field of its own",
        )),
    },
    join: |ip, port| Some(Self::new(ip, port, 0, 0)),
}

enum_codec!(IpAddr as "std.IpAddr" { 0 V4(Ipv4Addr), 1 V6(Ipv6Addr) });
enum_codec!(SocketAddr as "std.SocketAddr" { 0 V4(SocketAddrV4), 1 V6(SocketAddrV6) });
enum_codec!(Result<T, E> as "std.Result" { 0 Ok(T), 1 Err(E) });

fn path_text(path: &Path) -> crate::Result<&str> {
    path.to_str().ok_or_else(|| unencodable("a path that is not UTF-8 has no encoding; send its bytes instead"))
}

struct_codec! {
    PathBuf as "std.Path" { text: String }
    split: |path| Ok((path_text(path)?.to_owned(),)),
    join: |text| Some(text.into()),
    canonical: |path| path.components().collect(),
}

impl Codec for Path {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        describer.of::<PathBuf>()
    }

    fn write_wire(&self, out: &mut Writer<'_>) -> crate::Result<()> {
        path_text(self)?.write_wire(out)
    }
}
