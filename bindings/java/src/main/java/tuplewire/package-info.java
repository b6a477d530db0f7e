/**
 * Encodes and decodes the classes that {@code tuplewire generate} writes, as messages and in streams.
 *
 * <p>The API is this package, {@code tuplewire.core}, {@code tuplewire.kafka} and {@code tuplewire.kryo}. The package
 * {@code tuplewire.generated} is for generated source only. The packages under {@code tuplewire.internal} are not API,
 * and any release may change them. Their classes are public only so that the library's other packages can use them.
 */
package tuplewire;
