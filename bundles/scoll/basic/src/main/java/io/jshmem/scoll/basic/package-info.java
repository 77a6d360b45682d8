/**
 * Collectives built from puts alone. Each starts with a round of recursive doubling, which detects
 * mismatched calls and carries small reductions. Larger data then moves in chunks, by the ring,
 * binomial-tree and Bruck algorithms.
 */
@NullMarked
package io.jshmem.scoll.basic;

import org.jspecify.annotations.NullMarked;
