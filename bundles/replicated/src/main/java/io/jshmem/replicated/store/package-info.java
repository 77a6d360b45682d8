/**
 * The files in which a PE keeps the replicated objects. Each is a whole copy followed by the
 * changes since, and is written anew when most of it is obsolete.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.replicated.store;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
