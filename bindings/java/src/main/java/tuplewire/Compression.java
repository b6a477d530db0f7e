package tuplewire;

import tuplewire.internal.stream.Compressor;

/** How a {@link StreamWriter} compresses its blocks. A reader needs no setting. A later release may add methods. */
public enum Compression {
  /** It does not compress them. */
  NONE(Compressor.NONE),
  /** LZ4, which is the faster. */
  LZ4(Compressor.LZ4),
  /** Zstandard, which is the smaller. Writer and reader need {@code io.airlift:aircompressor} 2. */
  ZSTD(Compressor.ZSTD);

  final int number;

  Compression(int number) {
    this.number = number;
  }
}
