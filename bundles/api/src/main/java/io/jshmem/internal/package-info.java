/**
 * How the API, the runtime and the launcher find each other. Not for programs or components: it may
 * change in any release, and the mandatory attribute keeps other bundles from importing it by
 * accident.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.internal;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
