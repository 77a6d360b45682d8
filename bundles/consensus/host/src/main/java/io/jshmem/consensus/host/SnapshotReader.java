package io.jshmem.consensus.host;

import io.jshmem.spi.StateMachine;
import io.jshmem.spi.support.Decoder;
import java.io.IOException;
import java.util.Optional;

/** Restores a state from a snapshot in the store, a little in each poll. */
final class SnapshotReader implements AutoCloseable {
  private final SegmentStore store;
  private final SnapshotName name;
  private final long bytes;
  private final Segment segment;
  private final StateMachine machine;
  private final StateMachine.Restore restore;
  private long offset;
  private boolean isFinished;

  /** Takes the segment in which the log goes on, and closes that unless it has handed it out. */
  SnapshotReader(
      SegmentStore store, SnapshotName name, long bytes, Segment segment, StateMachine machine) {
    this.store = store;
    this.name = name;
    this.bytes = bytes;
    this.segment = segment;
    this.machine = machine;
    this.restore = machine.restore();
  }

  /** Returns the segment, at the entry that follows, once the machine has the snapshot's state. */
  Optional<Segment> read() throws IOException {
    // The machine may have that state already, if only empty segments were lost.
    for (int left = SnapshotWriter.PARTS_PER_POLL; machine.index() < name.index(); left--) {
      if (left == 0) {
        return Optional.empty();
      }
      int length = new Decoder(store.read(name, offset, Integer.BYTES)).getInt();
      restore.add(store.read(name, offset + Integer.BYTES, length));
      offset += Integer.BYTES + length;
      if (offset == bytes) {
        restore.finish();
      }
    }
    for (long index = segment.baseIndex(); index < name.index(); index++) {
      segment.read();
    }
    isFinished = true;
    return Optional.of(segment);
  }

  @Override
  public void close() {
    restore.close();
    if (!isFinished) {
      segment.close();
    }
  }
}
