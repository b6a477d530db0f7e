/** The blocks of a stream. Not public API. */
package tuplewire.internal.stream;
