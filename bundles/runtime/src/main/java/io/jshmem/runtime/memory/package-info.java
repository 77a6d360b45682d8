/**
 * A PE's region: its file, its layout, the allocation of its parts, and the mappings of the other
 * PEs on the host. Memory belongs to this package, and transports only give access to it.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime.memory;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
