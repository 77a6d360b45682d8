package io.jshmem.p2p.envelope;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Window;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The way into a peer's rings. In a job that outlives failures, what is written to a failed peer is
 * dropped: any thread may be the writer, in the midst of work for other peers, and {@link
 * Departures} fails the operations that it concerns.
 */
final class Outlet {
  private final Window window;
  private final boolean forgiving;

  Outlet(Pe pe, int peer) {
    this.window = pe.window(peer);
    this.forgiving = pe.job().outlivesFailures();
  }

  @Nullable MemorySegment mapped() {
    return window.mapped();
  }

  /** Returns a word, or 0 from a failed peer. */
  long load(long offset) {
    try {
      return window.load(offset);
    } catch (PeerFailedException e) {
      forgive(e);
      return 0;
    }
  }

  void put(long offset, MemorySegment source, long sourceOffset, long bytes) {
    try {
      window.put(offset, source, sourceOffset, bytes);
    } catch (PeerFailedException e) {
      forgive(e);
    }
  }

  void publish(long offset, long value) {
    try {
      window.publish(offset, value);
    } catch (PeerFailedException e) {
      forgive(e);
    }
  }

  void wake() {
    window.wake();
  }

  void knock() {
    try {
      window.knock();
    } catch (PeerFailedException e) {
      forgive(e);
    }
  }

  private void forgive(PeerFailedException failure) {
    if (!forgiving) {
      throw failure;
    }
  }
}
