/** Shapes, definitions and their fingerprints. Not public API. */
package tuplewire.internal.schema;
