package io.jshmem.consensus.host;

/**
 * Names one segment.
 *
 * @param log tells this run's segments from those that a killed job of the same name has left
 * @param generation the number of segments before it
 * @param id tells apart the successors that several PEs offer at once; positive
 */
record SegmentName(long log, long generation, long id) {
  SegmentName successor(long successorId) {
    return new SegmentName(log, generation + 1, successorId);
  }
}
