/** A PE's replica of the named objects' entries, in a Chronicle Map. */
@NullMarked
package io.jshmem.directory.chronicle;

import org.jspecify.annotations.NullMarked;
