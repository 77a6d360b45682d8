/**
 * Symmetric locks. A PE's threads queue locally, and the first of them takes part in the lock
 * component's algorithm. In a job that survives failures, this package also recovers a lock from
 * the death of a holder, a waiter or its home.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime.lock;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
