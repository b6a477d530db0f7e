package tuplewire.core;

/** What went wrong, for code that reacts to errors. A later release may add kinds. */
public enum ErrorKind {
  /** The input ends inside a value, or a stream is torn. */
  TRUNCATED,
  /** The input goes on after the value. */
  TRAILING_BYTES,
  /** The bytes are not a value of the type, or the value does not fit its Rust type. */
  INVALID,
  /** One of the {@link Limits} was passed. */
  LIMIT,
  /** No class was generated for the type. */
  UNKNOWN_TYPE,
  /** The message holds another type than the one asked for. */
  TYPE_MISMATCH,
  /** The message holds a version whose schema is not known. */
  UNKNOWN_SCHEMA,
  /** The writer's schema is known, and the message cannot be read as this version. */
  INCOMPATIBLE,
  /** A lock file or a schema text cannot be read. */
  LOCK,
  /** The schema store cannot be reached now. Nothing is wrong with the message, so try it again later. */
  UNAVAILABLE,
  /** A block of a stream fails its checksum, or is missing. */
  DAMAGED
}
