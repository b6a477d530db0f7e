/** A serializer for Kryo 5, as Storm uses it. */
package tuplewire.kryo;
