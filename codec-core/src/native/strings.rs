//! Other crates' strings, which hold any text.

#[cfg(feature = "compact_str")]
crate::types::twin::twin_codec! {
    for compact_str::CompactString as str,
    write: |text, out| text.as_str().write_wire(out),
    read: |input| input.text().map(Self::new),
}

#[cfg(feature = "smol_str")]
crate::types::twin::twin_codec! {
    for smol_str::SmolStr as str,
    write: |text, out| text.as_str().write_wire(out),
    read: |input| input.text().map(Self::new),
}
