/**
 * The files that keep a PE's named objects from one run to the next: a journal of the names, and a
 * data file that ends in a trailer. docs/store-format.md has their format. {@code StoreOpener}
 * checks, migrates and salvages them at start-up, and {@code Store} writes to them while the job
 * runs.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.names.store;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
