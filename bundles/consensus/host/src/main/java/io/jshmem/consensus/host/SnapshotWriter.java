package io.jshmem.consensus.host;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.StateMachine;
import io.jshmem.spi.support.Encoder;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes a snapshot to the store, a little in each poll. Each part follows its length. */
final class SnapshotWriter implements AutoCloseable {
  /** Few enough that the PE's entries and its program's calls are not held up. */
  static final int PARTS_PER_POLL = 4;

  private final SegmentStore store;
  private final SnapshotName draft;
  private final StateMachine.Snapshot snapshot;
  private @Nullable SnapshotName finished;

  SnapshotWriter(SegmentStore store, SnapshotName draft, StateMachine machine) throws IOException {
    this.store = store;
    this.draft = draft;
    store.create(draft, machine.bytes());
    this.snapshot = machine.snapshot();
  }

  /** Takes the segment that this PE is reading, and returns whether there is more to write. */
  boolean write(SegmentName current) throws IOException {
    for (int left = PARTS_PER_POLL; left > 0; left--) {
      byte[] part = snapshot.nextPart();
      if (part == null) {
        return false;
      }
      if (finished == null && snapshot.index() >= 0) {
        finished = new SnapshotName(current, snapshot.index(), draft.author());
      }
      store.append(draft, new Encoder().putBytes(part).toBytes());
      if (snapshot.isComplete()) {
        store.rename(draft, requireNonNull(finished));
        return false;
      }
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    snapshot.close();
    store.unlink(draft);
  }
}
