/**
 * What a PE knows of the job's members: who has left, who has failed, who is fenced, and whether it
 * has a majority. The control plane writes that, and the data plane reads it without blocking.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime.pe;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
