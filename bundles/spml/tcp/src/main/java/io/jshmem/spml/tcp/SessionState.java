package io.jshmem.spml.tcp;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.Backoff;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;

/**
 * A session's progress: the last frame applied, and the results of its fetching atomics. It lies in
 * the target's region, so that after a failure the source can seal and read it over another
 * transport.
 *
 * <p>The target marks the state busy and then reads the seal; the source writes the seal and then
 * reads the state. As in Dekker's algorithm, at least one sees the other's write, so the source
 * learns of every frame that is applied. The other transport needs no atomics for that.
 */
final class SessionState {
  /** How many fetching atomics may await their response at once. */
  static final int SLOTS = 64;

  /** Twice the number of the last frame applied, plus {@link #BUSY}. */
  private static final long STATE = 0;

  private static final long SEAL = 8;
  private static final long RESULTS = 64;
  static final long BYTES = RESULTS + SLOTS * Long.BYTES;

  private static final long BUSY = 1;

  private final MemorySegment memory;
  private final long offset;

  /** Creates an empty state at this offset of this PE's region. */
  SessionState(MemorySegment memory, long offset) {
    this.memory = memory;
    this.offset = offset;
    Words.store(memory, offset + STATE, Long.BYTES, 0);
    Words.store(memory, offset + SEAL, Long.BYTES, 0);
  }

  long offset() {
    return offset;
  }

  boolean isSealed() {
    return Words.atomic(memory, AtomicOperation.FETCH, offset + SEAL, Long.BYTES, 0, 0) != 0;
  }

  /**
   * Marks the state busy, and returns whether frames may be applied. Always call {@link #commit}.
   */
  boolean begin() {
    Words.atomic(memory, AtomicOperation.ADD, offset + STATE, Long.BYTES, BUSY, 0);
    return !isSealed();
  }

  void commit(long applied) {
    Words.store(memory, offset + STATE, Long.BYTES, applied << 1);
  }

  void keepResult(int slot, long result) {
    Words.store(memory, resultAt(offset, slot), Long.BYTES, result);
  }

  long result(int slot) {
    return Words.load(memory, resultAt(offset, slot), Long.BYTES);
  }

  static long resultAt(long stateOffset, int slot) {
    return stateOffset + RESULTS + (long) slot * Long.BYTES;
  }

  /**
   * Seals a session at a peer, and returns the number of the last frame that it will ever apply.
   */
  static long seal(Endpoint route, long stateOffset, Duration timeout) {
    route.store(stateOffset + SEAL, Long.BYTES, 1);
    route.quiet();
    VarHandle.fullFence();
    long start = System.nanoTime();
    while (true) {
      long state = route.load(stateOffset + STATE, Long.BYTES);
      if ((state & BUSY) == 0) {
        return state >>> 1;
      }
      if (System.nanoTime() - start > timeout.toNanos()) {
        throw new ShmemException(
            "it stopped while applying them, for longer than spml.tcp.timeout");
      }
      Backoff.park(50_000);
    }
  }
}
