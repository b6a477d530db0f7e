package tuplewire.core;

import java.util.ArrayList;
import java.util.OptionalLong;

/** An error that names the type, the path of the field, the byte offset and, where there is one, the fix. */
public final class CodecException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** A path of more steps than twice this shows only its two ends. */
  private static final int SHOWN_STEPS = 8;

  private final ErrorKind kind;
  /** Innermost first, since steps are added while the exception travels outwards. */
  private final ArrayList<String> steps = new ArrayList<>();
  private String reason;
  private String root = "";
  private long offset = -1;

  /** An error that has no path or offset yet. */
  public CodecException(ErrorKind kind, String reason) {
    this(kind, reason, null);
  }

  /** An error with a cause, which may be null. */
  public CodecException(ErrorKind kind, String reason, Throwable cause) {
    super(cause);
    this.kind = kind;
    this.reason = reason;
  }

  /** The class of the error. */
  public ErrorKind kind() {
    return kind;
  }

  /** The type and the way to the field by their Rust names, such as {@code Person.nicknames[2]}. It may be empty. */
  public String path() {
    StringBuilder path = new StringBuilder(root);
    for (int depth = 0; depth < steps.size(); depth++) {
      if (depth < SHOWN_STEPS || depth + SHOWN_STEPS >= steps.size()) {
        path.append(steps.get(steps.size() - 1 - depth));
      } else if (depth == SHOWN_STEPS) {
        path.append('<').append(steps.size() - 2 * SHOWN_STEPS).append(" more>");
      }
    }
    return path.toString();
  }

  /** Where in the message or the stream decoding stopped. */
  public OptionalLong offset() {
    return offset < 0 ? OptionalLong.empty() : OptionalLong.of(offset);
  }

  @Override
  public String getMessage() {
    String path = path();
    String place = offset < 0 ? path : path + (path.isEmpty() ? "" : ", ") + "at byte " + offset;
    return place.isEmpty() ? reason : place + ": " + reason;
  }

  /**
   * For generated source only. Adds a step such as {@code .age} to the front of the path, and returns this.
   *
   * @hidden
   */
  public CodecException within(String step) {
    if (!step.isEmpty()) {
      steps.add(step);
    }
    return this;
  }

  /**
   * For generated source only. Adds the index of an item to the front of the path, and returns this.
   *
   * @hidden
   */
  public CodecException within(long index) {
    return within("[" + index + "]");
  }

  /**
   * For the library only, and not API. Sets the type that the path starts with, and returns this.
   *
   * @hidden
   */
  public CodecException inType(String name) {
    root = name;
    return this;
  }

  /**
   * For the library only, and not API. Sets the offset, or removes it if that is negative, and returns this.
   *
   * @hidden
   */
  public CodecException at(long position) {
    offset = position;
    return this;
  }

  /**
   * For the library only, and not API. Adds a remark to the end of the text, and returns this.
   *
   * @hidden
   */
  public CodecException noting(String remark) {
    reason += "; " + remark;
    return this;
  }
}
