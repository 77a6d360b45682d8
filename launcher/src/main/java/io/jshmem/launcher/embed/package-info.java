/**
 * Runs the runtime's bundles in an embedded Felix, for a process that has no OSGi framework. {@code
 * Shmem.init()} gets here through the service loader, with or without the launcher.
 */
@NullMarked
package io.jshmem.launcher.embed;

import org.jspecify.annotations.NullMarked;
