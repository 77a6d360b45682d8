/**
 * The job's log for a job that any death aborts. The lowest running PE orders the commands and
 * sends them to the others. It needs no election and no acknowledgements, so it costs nothing at
 * start-up.
 */
@NullMarked
package io.jshmem.consensus.fixed;

import org.jspecify.annotations.NullMarked;
