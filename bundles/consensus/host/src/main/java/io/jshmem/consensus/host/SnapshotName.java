package io.jshmem.consensus.host;

/**
 * Names one snapshot.
 *
 * @param segment the one in which the log goes on after it
 * @param index that of its last entry, or -1 while it is a draft
 * @param author the id of the PE that writes it
 */
record SnapshotName(SegmentName segment, long index, long author) {
  boolean isDraft() {
    return index < 0;
  }
}
