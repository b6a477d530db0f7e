/**
 * What generated source calls. This package is for that source only, so do not use it in your own code.
 *
 * <p>It stays compatible with the source that {@code tuplewire generate} has written. Any release may change a member
 * that such source does not use, such as one that takes a class of {@code tuplewire.internal}.
 */
package tuplewire.generated;
