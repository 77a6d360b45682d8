package io.jshmem.replicated;

import io.jshmem.control.ObjectState;
import io.jshmem.spi.Table;
import io.jshmem.spi.support.Encoder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies the contents without holding changes up. It gives the records of a scan, and among them
 * those of every change since it began, so replaying all leads to the present contents. After the
 * scan it goes on giving the changes.
 */
final class ContentsCopy implements ObjectState.Copy {
  private static final int PART_BYTES = 128 << 10;
  private static final long MOST_BYTES = 64 << 20;

  private final Contents contents;
  private final Queue<byte[]> parts = new ArrayDeque<>();
  private final Queue<StoredObject> unscanned = new ArrayDeque<>();
  private Encoder unfinished = new Encoder();
  private long cursor;
  private long changeBytes;
  private boolean isClosed;

  ContentsCopy(Contents contents, List<StoredObject> objects) {
    this.contents = contents;
    for (StoredObject object : objects) {
      write(out -> Contents.writeObject(object, out));
      if (object.entries > 0) {
        unscanned.add(object);
      }
    }
  }

  /** Adds a change's record. */
  void add(Consumer<Encoder> writer) {
    changeBytes += write(writer);
    if (changeBytes > MOST_BYTES) {
      close();
    }
  }

  @Override
  public byte @Nullable [] nextPart() {
    if (isClosed) {
      return null;
    }
    while (parts.isEmpty() && !unscanned.isEmpty()) {
      // An object that was dropped meanwhile has no table any more.
      StoredObject object = unscanned.element();
      cursor =
          object.scan(
              cursor, (key, value) -> write(out -> Contents.writePut(object.id, key, value, out)));
      if (cursor == Table.END) {
        cursor = 0;
        unscanned.remove();
      }
    }
    if (parts.isEmpty()) {
      finishPart();
    }
    changeBytes = Math.max(0, changeBytes - parts.element().length);
    return parts.remove();
  }

  @Override
  public boolean isCurrent() {
    return !isClosed && unscanned.isEmpty() && parts.isEmpty() && unfinished.size() == 0;
  }

  @Override
  public void close() {
    isClosed = true;
    parts.clear();
    contents.forget(this);
  }

  /** Returns the record's length. */
  private int write(Consumer<Encoder> writer) {
    int before = unfinished.size();
    writer.accept(unfinished);
    int length = unfinished.size() - before;
    if (unfinished.size() >= PART_BYTES) {
      finishPart();
    }
    return length;
  }

  private void finishPart() {
    parts.add(unfinished.toBytes());
    unfinished = new Encoder();
  }
}
