/**
 * The replicated counters, maps and queues of a job. {@link io.jshmem.replicated.ObjectTable} is
 * their part of the state machine. It has no thread, file or clock of its own, so a whole job can
 * be simulated.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.replicated;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
