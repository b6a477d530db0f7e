package tuplewire;

import tuplewire.core.CodecException;
import tuplewire.core.ErrorKind;
import tuplewire.internal.evolve.Plan;
import tuplewire.internal.schema.Schema;

/**
 * How the messages of one header are read, or why they are not.
 *
 * @param reader the type that reads them, or null if they are refused
 * @param plan what makes that type's body of the writer's, or null if the header is its own
 * @param kind that of the refusal
 * @param reason its text
 */
record Conversion(Schema reader, Plan plan, ErrorKind kind, String reason) {
  static Conversion by(Schema reader, Plan plan) {
    return new Conversion(reader, plan, null, null);
  }

  static Conversion refused(ErrorKind kind, String reason) {
    return new Conversion(null, null, kind, reason);
  }

  static boolean isReadable(Conversion conversion) {
    return conversion != null && conversion.reader != null;
  }

  Conversion orThrow() {
    if (reader == null) {
      throw new CodecException(kind, reason);
    }
    return this;
  }
}
