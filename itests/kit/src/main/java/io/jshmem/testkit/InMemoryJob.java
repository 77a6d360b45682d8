package io.jshmem.testkit;

import io.jshmem.spi.FailureListener;
import io.jshmem.spi.Group;
import io.jshmem.spi.LockSite;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * A job whose PEs are objects. A test may call all of them from one thread, because every wait
 * advances the whole job, or give each a program with {@link #run}.
 */
public final class InMemoryJob {
  private final Delivery delivery;
  private final long regionBytes;
  private final InMemoryPe[] pes;
  private final PutsInFlight puts;
  private final PeScheduler scheduler;
  private IntUnaryOperator hosts = _ -> 0;
  private long bytesAcrossHosts;
  private long wakesAcrossHosts;

  /** Creates a job in which each PE can reserve so many bytes. */
  public InMemoryJob(int size, long regionBytes, Delivery delivery, long seed) {
    this.delivery = delivery;
    this.regionBytes = regionBytes;
    this.puts = new PutsInFlight(seed);
    this.scheduler = new PeScheduler(seed);
    this.pes = new InMemoryPe[size];
    Arrays.setAll(pes, this::newPe);
  }

  public int size() {
    return pes.length;
  }

  /** Says which host each PE is on. Call it before {@link #team}. */
  public void place(IntUnaryOperator hostOfPe) {
    hosts = hostOfPe;
  }

  /** Returns how many bytes were put to PEs on other hosts. */
  public long bytesAcrossHosts() {
    return bytesAcrossHosts;
  }

  /** Returns how often a PE on another host was woken, which over a network ends a message. */
  public long wakesAcrossHosts() {
    return wakesAcrossHosts;
  }

  /** Returns a PE's latest incarnation. */
  public InMemoryPe pe(int number) {
    return pes[number];
  }

  /** Forms a team, and returns each member's view of it, by rank. */
  public List<Group> team(long bytes, int... members) {
    long[] offsets = new long[members.length];
    int[] contexts = new int[members.length];
    for (int rank = 0; rank < members.length; rank++) {
      // Both differ between the members, so that a component which mixes them up fails.
      long padding = 128L * rank;
      offsets[rank] = pes[members[rank]].reserve(padding + bytes) + padding;
      contexts[rank] = pes[members[rank]].nextContext();
    }
    return IntStream.range(0, members.length)
        .<Group>mapToObj(
            rank -> new InMemoryGroup(pes[members[rank]], rank, members, offsets, contexts, hosts))
        .toList();
  }

  /** Forms a team of all PEs. */
  public List<Group> world(long bytes) {
    return team(bytes, IntStream.range(0, size()).toArray());
  }

  /**
   * Reserves the same bytes on every PE, and returns their offset. Call it before {@link #team}.
   */
  public long reserveOnAll(long bytes) {
    long[] offsets = Arrays.stream(pes).mapToLong(pe -> pe.reserve(bytes)).distinct().toArray();
    if (offsets.length > 1) {
      throw new IllegalStateException("the PEs have made different reservations");
    }
    return offsets[0];
  }

  /** Makes room for a lock, and returns each PE's view of it. */
  public List<LockSite> lock(long bytes, int home) {
    long offset = reserveOnAll(bytes);
    return Arrays.stream(pes).<LockSite>map(pe -> new InMemoryLockSite(pe, offset, home)).toList();
  }

  /**
   * Runs a program on each PE, and rethrows the first failure. Only one runs at a time, and the
   * seed picks the next at waits and window operations. They must block in no other way.
   */
  public void run(IntConsumer program) {
    scheduler.run(size(), program);
    puts.landAll();
  }

  /** Lands some puts and advances each PE once. Returns false if there was nothing to do. */
  public boolean step() {
    boolean worked = puts.landSome();
    for (InMemoryPe pe : pes) {
      worked |= pe.advance();
    }
    return worked;
  }

  /** Steps until nothing is left to do. */
  public void runUntilIdle() {
    for (int steps = 0; step(); steps++) {
      if (steps > 1_000_000) {
        throw new AssertionError("the job never comes to rest");
      }
    }
  }

  /** Ends a PE as its close does: its puts land, and its region can still be read. */
  public void leave(int pe) {
    puts.landAll();
    pes[pe].state = InMemoryPe.State.LEFT;
  }

  /** Ends a PE as a crash does: its puts in flight are lost, and the others fence it. */
  public void kill(int pe) {
    pes[pe].state = InMemoryPe.State.DEAD;
    puts.discardFrom(pe);
    tellSurvivors(listener -> listener.onFenced(pe));
  }

  /** Replaces a dead PE by a new incarnation with an empty region. */
  public InMemoryPe rejoin(int pe) {
    tellSurvivors(listener -> listener.beforeRejoin(pe));
    pes[pe] = newPe(pe);
    return pes[pe];
  }

  void count(int from, int to, long bytes, int wakes) {
    if (hosts.applyAsInt(from) != hosts.applyAsInt(to)) {
      bytesAcrossHosts += bytes;
      wakesAcrossHosts += wakes;
    }
  }

  Delivery delivery() {
    return delivery;
  }

  PutsInFlight puts() {
    return puts;
  }

  PeScheduler scheduler() {
    return scheduler;
  }

  private InMemoryPe newPe(int number) {
    return new InMemoryPe(this, number, regionBytes);
  }

  private void tellSurvivors(Consumer<FailureListener> news) {
    Arrays.stream(pes)
        .filter(pe -> pe.state == InMemoryPe.State.RUNNING)
        .forEach(pe -> pe.listeners.forEach(news));
  }
}
