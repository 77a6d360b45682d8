/**
 * What all PEs of a job agree on, and each PE's part in agreeing. {@link
 * io.jshmem.control.JobState} is a pure function of the log's entries, and {@link
 * io.jshmem.control.ControlNode} proposes entries and turns the state into effects. Neither has a
 * thread, a socket or a clock of its own, so a whole job can be simulated.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.control;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
