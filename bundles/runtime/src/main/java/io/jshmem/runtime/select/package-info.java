/**
 * Selects components, as Open MPI's MCA does. Each framework's components are filtered by the
 * user's settings, asked whether they can run, and ranked by priority.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime.select;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
