/** Lock files, and the identities of fields and variants. Not public API. */
package tuplewire.internal.lock;
