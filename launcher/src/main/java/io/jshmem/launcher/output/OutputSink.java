package io.jshmem.launcher.output;

import io.jshmem.launcher.limits.Errno;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The launcher's standard output or error, to which PEs write whole lines. Thread-safe. */
public final class OutputSink {
  /** One lock for both, as they often lead to the same terminal or file. */
  private static final Object LOCK = new Object();

  private final OutputStream out;
  private final Runnable onBroken;
  private @Nullable Object unfinishedBy;
  private volatile @Nullable IOException fault;

  public OutputSink(FileDescriptor descriptor, Runnable onBroken) {
    this(new FileOutputStream(descriptor), onBroken);
  }

  public OutputSink(OutputStream out, Runnable onBroken) {
    this.out = out;
    this.onBroken = onBroken;
  }

  /** Returns why output was lost, unless it is only that the reader has gone away. */
  public Optional<IOException> fault() {
    return Optional.ofNullable(fault).filter(cause -> !Errno.EPIPE.isIn(cause.toString()));
  }

  /** Writes bytes. If another writer has left a line unfinished, that line is ended first. */
  public void write(Object writer, byte[] bytes, int length) {
    synchronized (LOCK) {
      if (fault != null || length == 0) {
        return;
      }
      try {
        if (unfinishedBy != null && !unfinishedBy.equals(writer)) {
          out.write('\n');
        }
        out.write(bytes, 0, length);
        unfinishedBy = bytes[length - 1] == '\n' ? null : writer;
      } catch (IOException e) {
        fault = e;
        onBroken.run();
      }
    }
  }
}
