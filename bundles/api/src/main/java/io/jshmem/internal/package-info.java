/**
 * What the runtime and the launcher share: how an embedder starts a PE, and how the command line
 * reaches a running one. It is not for programs or components and may change in any release; the
 * mandatory attribute keeps other bundles from importing it by accident.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.internal;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
