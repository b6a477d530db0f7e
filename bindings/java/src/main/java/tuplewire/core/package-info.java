/** The types that fields have where Java lacks one, and the errors, limits and stores of all other packages. */
package tuplewire.core;
