/** The job's log across hosts, on MicroRaft. */
@NullMarked
package io.jshmem.consensus.raft;

import org.jspecify.annotations.NullMarked;
