package io.jshmem.runtime.control;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Peer;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Patience;
import io.jshmem.spi.Wait;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Letters between the PEs' runtimes. They share nothing with the program's messages, which may be
 * stuck, and need a route in the sender's direction only. Each PE has a slot for every other, which
 * takes one piece of a letter at a time. For one thread.
 */
public final class Mail {
  private static final long FLAG = 0;
  private static final long SLOTS = 128;
  private static final long ALL_SLOTS_BYTES = 256 * 1024;

  /**
   * In a slot's first word, beside the length of its piece. The word is 0 while the slot is free.
   */
  private static final long IS_FIRST = 1L << 32;

  private static final long IS_LAST = 1L << 33;

  private static final long NAP_NANOS = 100_000;

  private record Delayed(int to, Letter.Kind kind, long subject, Map<String, String> card) {}

  private final LocalPe pe;
  private final int me;
  private final Peer own;
  private final long slotBytes;
  private final long base;
  private final Map<Integer, ByteArrayOutputStream> unfinished = new HashMap<>();
  private final Deque<Letter> arrived = new ArrayDeque<>();
  private final List<Delayed> delayed = new ArrayList<>();

  /** The roll's changes when each PE was last sent it. */
  private final int[] told;

  private volatile @Nullable Thread reader;
  private int heeded;

  /** Reserves the slots, at the same offset on every PE. */
  public Mail(LocalPe pe) {
    this.pe = pe;
    this.me = pe.job().pe();
    this.own = pe.window(me);
    this.told = new int[pe.job().size()];
    this.heeded = Chair.of(pe);
    this.slotBytes = Math.clamp(Long.highestOneBit(ALL_SLOTS_BYTES / pe.job().size()), 256, 4096);
    this.base = pe.reserve(SLOTS + slotBytes * pe.job().size());
  }

  /** Returns once the letter is in the receiver's memory, and throws if it cannot be got there. */
  public void send(int to, Letter.Kind kind, long subject, List<Map<String, String>> cards) {
    int changes = pe.roll().changes();
    // So nobody acts on a letter without knowing whom its sender has left out.
    Letter letter =
        new Letter(
            kind, me, subject, cards, to == me || told[to] == changes ? "" : pe.roll().view());
    if (to == me) {
      arrived.add(letter);
      return;
    }
    Endpoint door = pe.window(to).junction().sideDoor();
    MemorySegment bytes = MemorySegment.ofArray(letter.encode());
    for (long done = 0; done < bytes.byteSize(); ) {
      long length = Math.min(slotBytes - Long.BYTES, bytes.byteSize() - done);
      awaitFreeSlot(to, door);
      door.put(slot(me) + Long.BYTES, bytes.asSlice(done, length));
      door.fence();
      door.store(
          slot(me),
          Long.BYTES,
          length | (done == 0 ? IS_FIRST : 0) | (done + length == bytes.byteSize() ? IS_LAST : 0));
      door.fence();
      door.store(base + FLAG, Long.BYTES, 1);
      door.quiet();
      done += length;
    }
    told[to] = changes;
  }

  /**
   * Sends a letter without which its receiver would wait for ever. A job that outlives failures
   * keeps trying, and any other ends.
   */
  public void post(int to, Letter.Kind kind, long subject, Map<String, String> card) {
    try {
      send(to, kind, subject, List.of(card));
    } catch (ShmemException e) {
      if (!pe.presence().isListening(to)) {
        return;
      }
      if (pe.job().outlivesFailures()) {
        delayed.add(new Delayed(to, kind, subject, card));
      } else {
        pe.presence().giveUp(to, "cannot be reached from PE " + me);
      }
    }
  }

  /** Drops what is left of the letters to and from a PE that is about to return. */
  public void forget(int other) {
    own.store(slot(other), 0);
    unfinished.remove(other);
    arrived.removeIf(letter -> letter.from() == other);
    delayed.removeIf(letter -> letter.to == other);
  }

  /** Tries again what {@link #post} could not deliver. */
  void retry() {
    List<Delayed> due = List.copyOf(delayed);
    delayed.clear();
    due.forEach(letter -> post(letter.to, letter.kind, letter.subject, letter.card));
  }

  /**
   * Returns the chair whose letters count even after it has failed, since others may have acted on
   * them.
   */
  int heeded() {
    return heeded;
  }

  /** Turns to a new chair, having passed on the letters of the last that are still unread. */
  void heed(int chair, Consumer<Letter> lastWords) {
    collect();
    List<Letter> last = arrived.stream().filter(letter -> letter.from() == heeded).toList();
    arrived.removeIf(letter -> letter.from() == heeded);
    heeded = chair;
    last.stream().map(this::opened).forEach(lastWords);
  }

  /** Returns whether a letter is there. */
  public boolean hasNews() {
    collect();
    return !arrived.isEmpty();
  }

  /**
   * Ends the nap of the thread that reads the letters, and waits until that has done a task.
   * Returns false if the patience runs out. Thread-safe.
   */
  public boolean awaitReader(Future<?> task, String what, Patience patience) {
    LockSupport.unpark(reader);
    return pe.waits()
        .await(
            new Wait() {
              @Override
              public boolean isOver() {
                return task.isDone();
              }

              @Override
              public String describe() {
                return what;
              }
            },
            patience);
  }

  void readBy(Thread thread) {
    reader = thread;
  }

  @Nullable Letter next() {
    collect();
    for (Letter letter = arrived.poll(); letter != null; letter = arrived.poll()) {
      if (letter.from() == heeded || !pe.roll().hasFailed(letter.from())) {
        return opened(letter);
      }
    }
    return null;
  }

  private Letter opened(Letter letter) {
    if (!letter.view().isEmpty()) {
      pe.fates().adopt(letter.from(), letter.view());
    }
    return letter;
  }

  private void awaitFreeSlot(int to, Endpoint door) {
    Patience patience = Patience.of(pe.job().get(Parameters.ROUTE_TIMEOUT));
    while (door.load(slot(me), Long.BYTES) != 0) {
      if (patience.isSpent() || !pe.presence().isListening(to)) {
        throw new ShmemException("PE " + to + " does not answer");
      }
      // The receiver may be waiting to send to this PE.
      collect();
      LockSupport.parkNanos(NAP_NANOS);
    }
  }

  private void collect() {
    if (own.load(base + FLAG) == 0) {
      return;
    }
    own.store(base + FLAG, 0);
    own.quiet();
    // The highest first: whoever sees a letter of a new chair then sees its predecessor's last too.
    Deque<Letter> found = new ArrayDeque<>();
    for (int from = pe.job().size() - 1; from >= 0; from--) {
      long word = own.load(slot(from));
      if (word != 0) {
        byte[] piece = new byte[Math.clamp(word & (IS_FIRST - 1), 0, (int) slotBytes - Long.BYTES)];
        own.get(slot(from) + Long.BYTES, MemorySegment.ofArray(piece), 0, piece.length);
        own.publish(slot(from), 0);
        if ((word & IS_FIRST) != 0) {
          unfinished.put(from, new ByteArrayOutputStream());
        }
        requireNonNull(unfinished.get(from)).writeBytes(piece);
        if ((word & IS_LAST) != 0) {
          found.push(Letter.decode(from, requireNonNull(unfinished.remove(from)).toByteArray()));
        }
      }
    }
    arrived.addAll(found);
  }

  private long slot(int sender) {
    return base + SLOTS + slotBytes * sender;
  }
}
