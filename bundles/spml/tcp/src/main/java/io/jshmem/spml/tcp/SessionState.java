package io.jshmem.spml.tcp;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * A session's record in the target's region: how far its frames are applied, and what its fetching
 * atomics found. It lies there so that the source can close and read it over another transport.
 *
 * <p>The target marks the state busy and then reads the seal; the source writes the seal and then
 * reads the state. So one of them sees the other, and no frame is applied that the source does not
 * learn of. That needs no atomics of the other transport.
 */
final class SessionState {
  /** How many fetching atomics may be unanswered. */
  static final int SLOTS = 64;

  /** Twice the number of the last frame applied, plus {@link #BUSY}. */
  private static final long STATE = 0;

  private static final long SEAL = 8;
  private static final long ANSWERS = 64;
  static final long BYTES = ANSWERS + SLOTS * Long.BYTES;

  private static final long BUSY = 1;

  private final MemorySegment memory;
  private final long offset;

  /** Starts an empty ledger at this place of the own region. */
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

  /** Returns whether frames may be applied until {@link #commit}, which must follow either way. */
  boolean begin() {
    Words.atomic(memory, AtomicOperation.ADD, offset + STATE, Long.BYTES, BUSY, 0);
    return !isSealed();
  }

  void commit(long applied) {
    Words.store(memory, offset + STATE, Long.BYTES, applied << 1);
  }

  void keepAnswer(int slot, long answer) {
    Words.store(memory, answerAt(offset, slot), Long.BYTES, answer);
  }

  long answer(int slot) {
    return Words.load(memory, answerAt(offset, slot), Long.BYTES);
  }

  static long answerAt(long ledger, int slot) {
    return ledger + ANSWERS + (long) slot * Long.BYTES;
  }

  /** Seals a peer's ledger, and returns the number of the last frame that will ever be applied. */
  static long seal(Endpoint route, long ledger, Duration timeout) {
    route.store(ledger + SEAL, Long.BYTES, 1);
    route.quiet();
    VarHandle.fullFence();
    long start = System.nanoTime();
    while (true) {
      long state = route.load(ledger + STATE, Long.BYTES);
      if ((state & BUSY) == 0) {
        return state >>> 1;
      }
      if (System.nanoTime() - start > timeout.toNanos()) {
        throw new ShmemException(
            "it stopped while applying them, for longer than spml.tcp.timeout");
      }
      LockSupport.parkNanos(50_000);
    }
  }
}
