/** Encodes and decodes the classes that {@code tuplewire generate} writes, as messages and in streams. */
package tuplewire;
