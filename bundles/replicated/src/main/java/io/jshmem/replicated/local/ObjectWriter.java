package io.jshmem.replicated.local;

import io.jshmem.ShmemException;
import io.jshmem.control.ObjectState;
import io.jshmem.control.driver.JobLog;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.replicated.store.ObjectFile;
import io.jshmem.replicated.store.ObjectFileFormat.Frame;
import io.jshmem.replicated.store.ObjectFolder;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this PE's file up to date with its copy of the objects. Any thread may {@link #flush}, and
 * one at a time {@link #maintain}.
 */
final class ObjectWriter implements Closeable {
  /** A file is written anew when it is larger than twice the objects and this. */
  private static final long TOLERATED_WASTE = 4 << 20;

  /** A file, and the copy that feeds it. */
  private final class Output {
    final ObjectFile file;
    final ObjectState.Copy copy;

    /** The frame that could not be appended. */
    @Nullable Frame unwritten;

    long version;

    Output() throws IOException {
      file = folder.begin(log.exclusively(table::stamp));
      copy = log.exclusively(table::copy);
    }

    /** Appends up to the present state. Returns false if the copy has broken off. */
    boolean catchUp(BooleanSupplier goesOn) throws IOException {
      boolean isOld = unwritten != null;
      while (goesOn.getAsBoolean()) {
        Frame frame = unwritten != null ? unwritten : log.exclusively(() -> nextFrame(table, copy));
        if (frame == null) {
          return false;
        }
        unwritten = frame;
        file.append(frame);
        unwritten = null;
        if (frame.stamp() != null && !isOld) {
          version = frame.stamp().version();
          return true;
        }
        isOld = false;
      }
      return false;
    }

    void closeCopy() {
      try {
        log.exclusively(
            () -> {
              copy.close();
              return true;
            });
      } catch (ShmemException logHasStopped) {
        // Then nothing changes any more.
      }
    }
  }

  private final JobLog log;
  private final ObjectTable table;
  private final ObjectFolder folder;
  private final ReentrantLock appending = new ReentrantLock();
  private volatile @Nullable Output output;
  private volatile long written;
  private volatile @Nullable IOException failure;
  private volatile boolean isClosed;

  ObjectWriter(JobLog log, ObjectTable table, ObjectFolder folder) {
    this.log = log;
    this.table = table;
    this.folder = folder;
  }

  /** Returns a copy's next frame, or null if it has broken off. For the thread that has the log. */
  static @Nullable Frame nextFrame(ObjectTable table, ObjectState.Copy copy) {
    byte[] records = copy.nextPart();
    return records == null ? null : new Frame(records, copy.isCurrent() ? table.stamp() : null);
  }

  /** Returns the version that would survive a kill. */
  long written() {
    return written;
  }

  /** Returns why changes cannot be written at present. */
  Optional<IOException> failure() {
    return Optional.ofNullable(failure);
  }

  /** Returns whether there are changes, and no file to which they could be appended. */
  boolean lacksFile() {
    return output == null && table.version() > 0;
  }

  /** Appends the changes so far, if there is a file. */
  void flush() {
    long wanted = table.version();
    if (written == wanted) {
      return;
    }
    appending.lock();
    try {
      Output present = output;
      if (present == null || written >= wanted) {
        return;
      } else if (present.catchUp(() -> true)) {
        written = present.version;
        failure = null;
      } else {
        replace(null);
      }
    } catch (IOException e) {
      failure = e;
    } finally {
      appending.unlock();
    }
  }

  /** Forces the file to the disk, or writes a new one if it is missing or mostly waste. */
  void maintain() throws IOException {
    boolean isMostlyWaste = checkFile();
    try {
      if (isMostlyWaste || lacksFile()) {
        rewrite();
      }
    } catch (IOException e) {
      failure = output == null ? e : failure;
      throw e;
    }
  }

  /** Makes {@link #maintain} return soon. */
  void beginClose() {
    isClosed = true;
  }

  @Override
  public void close() throws IOException {
    Output last = output;
    try {
      if (last != null) {
        last.file.force();
      }
    } finally {
      replace(null);
    }
  }

  /**
   * Forces the present file, or gives it up if it was removed. Returns whether it is mostly waste.
   */
  private boolean checkFile() throws IOException {
    Output present = output;
    try {
      if (present == null) {
        return false;
      } else if (present.file.isRemoved()) {
        replace(null);
        return false;
      }
      present.file.force();
      return present.file.length() > 2 * log.exclusively(table::bytes) + TOLERATED_WASTE;
    } catch (IOException e) {
      // A flush closes the file if its copy has broken off. That is no fault of the disk.
      if (output == null) {
        return false;
      }
      throw e;
    }
  }

  private void rewrite() throws IOException {
    Output next = new Output();
    try {
      if (next.catchUp(() -> !isClosed)) {
        next.file.force();
        publish(next);
      }
    } finally {
      if (!next.equals(output)) {
        next.closeCopy();
        next.file.discard();
      }
    }
    if (next.equals(output)) {
      folder.removeObsolete();
    }
  }

  /** The old file gets no further change meanwhile, so the new one has all that it has. */
  private void publish(Output next) throws IOException {
    appending.lock();
    try {
      if (next.catchUp(() -> true)) {
        next.file.publish();
        replace(next);
        written = next.version;
        failure = null;
      }
    } finally {
      appending.unlock();
    }
  }

  private void replace(@Nullable Output next) throws IOException {
    appending.lock();
    try {
      Output last = output;
      output = next;
      if (last != null) {
        last.closeCopy();
        last.file.close();
      }
    } finally {
      appending.unlock();
    }
  }
}
