/**
 * The data plane: all that a put, an atomic, a lock or a collective runs through. This package puts
 * one PE's data plane together from the packages below it. The runtime knows nothing of the job's
 * log; the bundles above it give it routes and tell it who has failed.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
