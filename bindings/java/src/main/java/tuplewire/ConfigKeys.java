package tuplewire;

/** The keys that the serializers for Kafka and for Kryo look up in their configuration. */
public final class ConfigKeys {
  /** The most bytes in a body. */
  public static final String MAX_SIZE = "tuplewire.max_size";

  /** The most structs and enums inside one another. */
  public static final String MAX_DEPTH = "tuplewire.max_depth";

  /** The most bytes of memory for the items of collections and for records. */
  public static final String MAX_ALLOCATION = "tuplewire.max_allocation";

  /** The directory of a {@link DirectoryStore}. */
  public static final String SCHEMA_DIRECTORY = "tuplewire.schema_directory";

  private ConfigKeys() {}
}
