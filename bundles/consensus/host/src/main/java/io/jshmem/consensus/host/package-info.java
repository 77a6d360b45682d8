/**
 * The job's log for a job on one host that survives deaths. The log is a chain of segments in
 * shared memory, to which every PE appends by compare-and-swap. There is no leader, so any one
 * survivor can go on.
 */
@NullMarked
package io.jshmem.consensus.host;

import org.jspecify.annotations.NullMarked;
