/**
 * The files that keep a PE's named objects from one run to the next; docs/store-format.md has their
 * format. For the runtime alone.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.names.store;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
