/**
 * The data plane: everything that a put, an atomic, a lock or a collective runs through. This
 * package assembles one PE's data plane from the packages below it. The runtime knows nothing of
 * the job's log; the bundles above it supply the routes and report who has failed.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
