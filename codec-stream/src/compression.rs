//! Compressing a block's content.

/// How a writer compresses its blocks. A reader needs no setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compression {
    /// It does not compress them.
    #[default]
    None,
    /// LZ4, which is the faster.
    Lz4,
    /// Zstandard at its default level, which is the smaller. Readers need the feature `zstd` too.
    #[cfg(feature = "zstd")]
    Zstd,
}

const NONE: u8 = 0;
const LZ4: u8 = 1;
const ZSTD: u8 = 2;

/// No LZ4 block expands by more than this.
const LZ4_MAX_RATIO: usize = 255;

impl Compression {
    /// Its number in a block's head, and the compressed content. It is `None` if that would be no smaller.
    pub(crate) fn compress(self, content: &[u8]) -> Option<(u8, Vec<u8>)> {
        let (number, compressed) = match self {
            Self::None => return None,
            Self::Lz4 => (LZ4, lz4_flex::block::compress(content)),
            #[cfg(feature = "zstd")]
            Self::Zstd => (ZSTD, zstd::bulk::compress(content, zstd::DEFAULT_COMPRESSION_LEVEL).ok()?),
        };
        (compressed.len() < content.len()).then_some((number, compressed))
    }
}

/// What this build lacks to read a block with this compression.
pub fn missing_support(compression: u8) -> Option<String> {
    match compression {
        NONE | LZ4 => None,
        ZSTD if cfg!(feature = "zstd") => None,
        ZSTD => Some("a block is compressed by Zstandard; turn on the feature `zstd` of tuplewire".to_owned()),
        other => Some(format!("a block has the unknown compression {other}; upgrade tuplewire")),
    }
}

/// Fills the empty `content` with the `length` bytes that `stored` holds, or says why it cannot.
pub fn decompress(compression: u8, stored: &[u8], length: usize, content: &mut Vec<u8>) -> Result<(), String> {
    let damaged = |why: &dyn std::fmt::Display| format!("a block cannot be decompressed: {why}");
    match compression {
        NONE => content.extend_from_slice(stored),
        LZ4 => {
            content.resize(length.min(stored.len().saturating_mul(LZ4_MAX_RATIO)), 0);
            let filled = lz4_flex::block::decompress_into(stored, content).map_err(|why| damaged(&why))?;
            content.truncate(filled);
        }
        #[cfg(feature = "zstd")]
        ZSTD => {
            content.reserve(length);
            let decompress = |mut it: zstd::bulk::Decompressor| it.decompress_to_buffer(stored, content);
            zstd::bulk::Decompressor::new().and_then(decompress).map_err(|why| damaged(&why))?;
        }
        other => return Err(damaged(&format_args!("the compression {other} is not supported"))),
    }
    if content.len() == length { Ok(()) } else { Err("a block's content has another length than it states".to_owned()) }
}
