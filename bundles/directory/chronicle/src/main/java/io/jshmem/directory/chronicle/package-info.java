/**
 * The {@code directory} component that keeps a PE's replica of the named objects' entries in a
 * Chronicle Map, off the Java heap. Chronicle is loaded only when the program first uses a name.
 */
@NullMarked
package io.jshmem.directory.chronicle;

import org.jspecify.annotations.NullMarked;
