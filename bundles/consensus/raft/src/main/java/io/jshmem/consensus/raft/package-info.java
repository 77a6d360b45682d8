/**
 * The job's log across hosts, on MicroRaft. Each PE runs one <i>node</i>, a {@code RaftLog}: the
 * voters among the nodes form a {@code RaftGroup} that orders the commands, and the others fetch
 * the committed entries. A node is <i>lost</i> when it is known that it will never act again; if so
 * many voters are lost that the rest are no majority, {@code QuorumRecovery} starts a new group.
 */
@NullMarked
package io.jshmem.consensus.raft;

import org.jspecify.annotations.NullMarked;
