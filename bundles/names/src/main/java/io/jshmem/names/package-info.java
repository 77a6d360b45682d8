/**
 * The named objects of a job. {@link io.jshmem.names.NameTable} is their part of the state machine,
 * and {@link io.jshmem.names.NameDriver} reconciles one PE with it. Neither has a thread, a file or
 * a clock of its own, so a whole job can be simulated.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.names;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
