/**
 * Changes the settings and transports of a running job. It notices edits and bundles that come or
 * go, proposes a round, and does this PE's steps in it.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.control.swap;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
