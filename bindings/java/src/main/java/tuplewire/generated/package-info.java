/** What generated source calls. It stays compatible with that source, and is not meant for other code. */
package tuplewire.generated;
