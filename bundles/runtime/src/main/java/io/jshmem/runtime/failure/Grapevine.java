package io.jshmem.runtime.failure;

import io.jshmem.ShmemException;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.Life;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Roll;
import io.jshmem.runtime.route.Peer;
import io.jshmem.runtime.wait.Threads;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Words;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * The words by which PEs tell each other that they live, and whom they hold dead. They need neither
 * the program nor the control thread, and a peer that is paused holds up only what goes to itself.
 * For the sentinel's thread.
 */
final class Grapevine implements AutoCloseable {
  private final LocalPe pe;
  private final Regions regions;
  private final Roll roll;
  private final int me;
  private final Peer own;
  private final long base;
  private final ExecutorService couriers;
  private final Set<Integer> underWay = ConcurrentHashMap.newKeySet();

  /** The roll's changes when each peer was last told of all failures. */
  private final AtomicIntegerArray told;

  Grapevine(LocalPe pe, Regions regions) {
    this.pe = pe;
    this.regions = regions;
    this.roll = pe.roll();
    this.me = pe.job().pe();
    this.own = pe.window(me);
    this.base = pe.reserve(2L * Long.BYTES * pe.job().size());
    this.told = new AtomicIntegerArray(pe.job().size());
    this.couriers = Executors.newCachedThreadPool(Threads.named("jshmem-courier" + me).factory());
  }

  /** Returns a number that changes for as long as a peer on another host is heard. */
  long pulseOf(int other) {
    return own.load(pulse(other));
  }

  /**
   * Takes up the failures that others have reported. The word of a PE that has failed itself counts
   * for nothing.
   */
  void listen() {
    hear(me);
    roll.pes().forEach(this::hear);
  }

  void speakTo(int other) {
    if (regions.mapping(other).isPresent()) {
      deliver(other);
    } else if (underWay.add(other)) {
      couriers.execute(() -> deliver(other));
    }
  }

  private void deliver(int other) {
    try {
      tellNews(other);
      pe.window(other).junction().whisper(pulse(me), System.nanoTime());
    } catch (ShmemException e) {
      pe.job().log(System.Logger.Level.DEBUG, "cannot tell PE " + other + ": " + e.getMessage());
    } finally {
      underWay.remove(other);
    }
  }

  /** Tells a neighbour that it was declared dead, since no transport can refuse its mapping. */
  void serveNotice(int other, int incarnation) {
    regions
        .mapping(other)
        .ifPresent(memory -> Words.store(memory, verdict(other), Long.BYTES, word(incarnation)));
  }

  /** Declares this PE dead, which spares the others their time-outs. Thread-safe. */
  void resign() {
    roll.pes()
        .filter(other -> other != me)
        .forEach(
            other -> {
              try {
                pe.window(other).junction().whisper(verdict(me), word(pe.incarnation()));
              } catch (ShmemException e) {
                // It has failed too.
              }
            });
  }

  @Override
  public void close() {
    couriers.shutdown();
  }

  private void hear(int subject) {
    if (own.load(verdict(subject)) != 0) {
      long word =
          Words.atomic(regions.memory(), AtomicOperation.SWAP, verdict(subject), Long.BYTES, 0, 0);
      int reporter = (int) (word >>> Integer.SIZE);
      if (!roll.hasFailed(reporter)) {
        pe.fates()
            .fail(
                subject,
                (int) word - 1,
                reporter == subject ? "has stopped" : "was declared dead by PE " + reporter);
      }
    }
  }

  private void tellNews(int other) {
    int changes = roll.changes();
    if (told.get(other) != changes) {
      for (int subject = 0; subject < pe.job().size(); subject++) {
        Life life = roll.of(subject);
        if (life.hasFailed() && subject != other) {
          pe.window(other).junction().whisper(verdict(subject), word(life.incarnation()));
        }
      }
      pe.presence().repeatDeparture(other);
      told.set(other, changes);
    }
  }

  private long word(int incarnation) {
    return (long) me << Integer.SIZE | (incarnation + 1L);
  }

  private long pulse(int other) {
    return base + 2L * Long.BYTES * other;
  }

  private long verdict(int subject) {
    return pulse(subject) + Long.BYTES;
  }
}
