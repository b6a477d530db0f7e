//! Ways into the private parsers, for the fuzz targets. Not public API.

use std::io::{self, Read, Write};
use std::sync::{Arc, LazyLock};

use crate::data::{BatchReader, Buffer, is_in_run, take_record};
use crate::graph::Plan;
use crate::net::{Framer, Identity, Kind, Manifest, Offer, check_messages, difference, read_message, shake};
use crate::protocol::{Invitation, Packet};
use crate::{Config, Error, TaskId, Topology, Tuple};

static PLAN: LazyLock<Arc<Plan>> = LazyLock::new(|| {
    let mut topology = Topology::builder("fuzz");
    topology.spout_of("source", [()]).emits(["a"]).emits_on("two", ["a", "b"]).emits_on("none", [""; 0]);
    let config = Config::default().registry(tuplewire_core::Registry::builder().build().expect("it is empty"));
    Arc::new(topology.build().and_then(|topology| Plan::new(topology.graph, config)).expect("it is valid"))
});

/// A peer that says these bytes, whatever it hears.
struct Script<'a>(&'a [u8]);

impl Read for Script<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Script<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Takes `bytes` for a peer's side of the handshake, and for the manifest of a proven one.
pub fn handshake(bytes: &[u8]) {
    static ME: LazyLock<Identity> = LazyLock::new(|| {
        let invitation = Invitation { secret: b"secret".to_vec(), ..Invitation::default() };
        Identity::new(PLAN.clone(), 1, &invitation).expect("it has no certificates")
    });
    for (dialed, offer) in [(Some("host:1"), Offer::Either), (None, Offer::Either), (None, Offer::Always)] {
        assert!(shake(&mut Script(bytes), dialed, offer, &ME).is_err(), "a peer without the secret got in");
    }
    if let Ok(Manifest { layout, .. }) = read_message(&mut Script(bytes)) {
        assert_eq!(difference(("a", "topology\n"), ("b", &layout)).is_empty(), layout == "topology\n");
    }
}

/// Takes `bytes` for a stream of frames, and for each layer inside one, which checksums would hide.
pub fn frames(bytes: &[u8]) {
    let mut framer = Framer::default();
    let mut rest = bytes;
    let mut body = Vec::new();
    while framer.read(&mut rest, 1 << 20, &mut body).is_ok() {}
    let framed = [&Framer::default().header(Kind::Packet, bytes), bytes].concat();
    assert!(Framer::default().read(&mut &framed[..], bytes.len(), &mut body).is_ok() && body == bytes);
    let _ = (check_messages(bytes, 0), tuplewire_core::from_slice::<Error>(bytes));
    let mut packet = Buffer::default();
    packet.extend_from_slice(bytes);
    let _ = Packet::from_bytes(packet).map(Packet::into_bytes);
    batch(bytes);
}

fn batch(mut bytes: &[u8]) {
    let mut reader = BatchReader::default();
    while let Some(run) = reader.next_run(&mut bytes, &PLAN.graph.components[0]) {
        while is_in_run(bytes) {
            let Some(record) = take_record(&mut bytes, run.layout.types.len()) else { return };
            let tuple = Tuple::new(&PLAN, TaskId(0), run.layout, record);
            let _ = (tuple.values(), tuple.get::<&str>("b"), tuple.summary());
        }
    }
}
