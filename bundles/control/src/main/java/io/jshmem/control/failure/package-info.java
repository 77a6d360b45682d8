/**
 * Watches the peers of a job that survives failures, by heartbeats and by the kernel's file locks.
 * It reports what it sees to the failure detector, and fences the PEs that the log has expelled. In
 * a job that any death aborts, a {@link io.jshmem.control.failure.RingWatch} is enough.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.control.failure;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
