package io.jshmem.p2p.envelope;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.SerialExecutor;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a peer's region without ever parking a virtual thread. Needs the lock, except for
 * {@link #flush}.
 *
 * <p>A call to a transport may park, and a virtual thread that did so would keep the lock until it
 * got a carrier again. So a platform thread makes its writes from a queue, and all later writes too
 * until that queue is empty. The room in the peer's rings bounds that queue.
 *
 * <p>What is written to a failed peer is dropped: the writer may be any thread, even one that works
 * for other peers, so it must not throw. {@link DepartureMonitor} fails the requests that are
 * affected.
 */
final class RemoteWriter {
  private static final long RETRY_NANOS = 100_000_000;

  private final Window window;
  private final SerialExecutor queue;

  /**
   * What a queued write threw. No write may follow it, or a stamp could announce a lost payload.
   */
  private volatile @Nullable RuntimeException failure;

  private volatile boolean closed;

  RemoteWriter(Window window, Executor threads) {
    this.window = window;
    this.queue = new SerialExecutor(threads);
  }

  boolean isMapped() {
    return window.mapped() != null;
  }

  /** Returns the peer's region, if a write to it would overtake none that is queued. */
  @Nullable MemorySegment mapped() {
    return queue.isIdle() ? window.mapped() : null;
  }

  /** Returns a word of the peer, or {@code otherwise} if its route is no mapping. */
  long loadMapped(long offset, long otherwise) {
    MemorySegment region = window.mapped();
    return region == null ? otherwise : Words.load(region, offset, Long.BYTES);
  }

  void put(long offset, MemorySegment source, long sourceOffset, long bytes) {
    if (mustQueue()) {
      byte[] copy = source.asSlice(sourceOffset, bytes).toArray(JAVA_BYTE);
      enqueue(() -> window.put(offset, MemorySegment.ofArray(copy), 0, bytes));
      return;
    }
    try {
      window.put(offset, source, sourceOffset, bytes);
    } catch (PeerFailedException dropped) {
      // DepartureMonitor reports it.
    }
  }

  void publish(long offset, long value) {
    if (mustQueue()) {
      enqueue(() -> window.publish(offset, value));
      return;
    }
    try {
      window.publish(offset, value);
    } catch (PeerFailedException dropped) {
      // DepartureMonitor reports it.
    }
  }

  void wake() {
    if (mustQueue()) {
      enqueue(window::wake);
    } else {
      window.wake();
    }
  }

  void requestProgress() {
    if (mustQueue()) {
      enqueue(window::requestProgress);
      return;
    }
    try {
      window.requestProgress();
    } catch (PeerFailedException dropped) {
      // DepartureMonitor reports it.
    }
  }

  /** Blocks until the writes that are queued now have been made. */
  void flush() {
    if (!queue.isIdle()) {
      queue.run(() -> {});
    }
  }

  /** Drops the queued writes, so that none reaches the peer's next incarnation. */
  void close() {
    closed = true;
    flush();
  }

  private boolean mustQueue() {
    if (!queue.isIdle()) {
      return true;
    }
    if (isMapped()) {
      return false;
    }
    RuntimeException earlier = failure;
    if (earlier != null) {
      throw earlier;
    }
    return Thread.currentThread().isVirtual();
  }

  private void enqueue(Runnable write) {
    queue.execute(
        () -> {
          while (!closed && failure == null && !attempt(write)) {
            LockSupport.parkNanos(RETRY_NANOS);
          }
        });
  }

  /**
   * Returns false if memory ran out. The write must then be repeated, as its caller counts on it.
   */
  private boolean attempt(Runnable write) {
    try {
      write.run();
    } catch (OutOfMemoryError e) {
      return false;
    } catch (PeerFailedException dropped) {
      // DepartureMonitor reports it.
    } catch (RuntimeException e) {
      failure = e;
    }
    return true;
  }
}
