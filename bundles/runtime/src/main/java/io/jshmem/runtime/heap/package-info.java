/**
 * Symmetric arrays: their allocation, and the views through which a program reads and writes them.
 * An access to a mapped part is a null test, the bounds checks and one instruction.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime.heap;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
