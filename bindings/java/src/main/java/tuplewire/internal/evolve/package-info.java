/** Rewrites the body of another version, by the rules of Rust's {@code evolve}. Not public API. */
package tuplewire.internal.evolve;
