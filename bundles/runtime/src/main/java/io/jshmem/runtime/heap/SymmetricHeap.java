package io.jshmem.runtime.heap;

import static java.util.Objects.requireNonNull;

import io.jshmem.Heap;
import io.jshmem.SymmetricLock;
import io.jshmem.runtime.lock.JobLock;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.memory.HeapSpace;
import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.team.CollectiveCall;
import io.jshmem.runtime.team.TeamContext;
import io.jshmem.runtime.team.TeamState;
import io.jshmem.runtime.type.Element;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.MessageEngine;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntSupplier;

/**
 * The collective part of the heap. Each change first checks that all PEs ask for the same, and
 * afterwards that it worked on all of them. So their allocators stay identical whatever fails.
 */
public final class SymmetricHeap {
  private static final String RESIZED = "it was resized; use the array that resize returned";

  // What the views of the arrays need beside their memory.
  final Routes routes;
  final MembershipView members;
  final Presence presence;
  final TeamContext defaultContext;

  /** Tells to which array, collective or named, a segment belongs. */
  final Map<MemorySegment.Scope, Allocation> allocationsByScope = new ConcurrentHashMap<>();

  private final LocalPe pe;
  private final TeamState world;

  private final HeapSpace space;
  private final Locks locks;
  private final MessageEngine messageEngine;
  private final Set<Allocation> allocations = ConcurrentHashMap.newKeySet();

  // Changed only inside a collective on the world team, which one thread runs at a time.
  private long lastSerial;
  private long lockCount;

  public SymmetricHeap(
      TeamContext defaultContext,
      Routes routes,
      MembershipView members,
      Presence presence,
      HeapSpace space,
      Locks locks,
      MessageEngine messageEngine) {
    this.pe = defaultContext.pe();
    this.world = defaultContext.teamState();
    this.routes = routes;
    this.members = members;
    this.presence = presence;
    this.defaultContext = defaultContext;
    this.space = space;
    this.locks = locks;
    this.messageEngine = messageEngine;
  }

  /** Returns this heap as the program sees it. */
  public Heap typed(NameService names) {
    return new TypedHeap(this, new NamedHandles(this, names, locks), Allocator.GRANULE);
  }

  /**
   * Makes every array throw. Returns false if I/O still pins one, so that nothing may be unmapped.
   */
  public boolean close() {
    return allocations.stream().filter(each -> !each.revoke("its Shmem is closed")).count() == 0;
  }

  /** Unbinds the views whose routes are no longer mapped. */
  public void unbindUnmapped() {
    allocations.forEach(allocation -> allocation.unbind(view -> !view.mayKeepMemory()));
  }

  void onSegmentsClosed() {
    if (!pe.isClosed()) {
      messageEngine.onSegmentsClosed();
    }
  }

  HeapSpace space() {
    pe.requireOpen();
    return space;
  }

  Allocation allocate(Element element, long length, long alignment) {
    return change(
        CollectiveCall.ALLOCATE.on(element, (int) alignment),
        length,
        collectives -> {
          long offset =
              place(collectives, element.bytes(length), alignment, length + " " + element.plural());
          return register(
              new Allocation(this, ++lastSerial, null, element, length, offset, alignment));
        });
  }

  SymmetricLock allocateLock() {
    // Round-robin, so that the homes spread evenly whatever the locks' offsets are.
    return allocateLock(
        CollectiveCall.ALLOCATE_LOCK.plain(), () -> (int) (lockCount++ % world.size()));
  }

  SymmetricLock allocateLockAt(int home) {
    return allocateLock(CollectiveCall.LOCK_AT.with(home), () -> world.worldPe(home));
  }

  private SymmetricLock allocateLock(long call, IntSupplier homes) {
    return change(
        call,
        0,
        collectives -> {
          int home = homes.getAsInt();
          long offset = place(collectives, locks.bytes(), PrivateLayout.ALIGNMENT, "a lock");
          long serial = ++lastSerial;
          return locks.collective(
              "the lock of allocation " + serial, offset, home, lock -> free(lock, serial));
        });
  }

  MemorySegment region() {
    return requireNonNull(pe.window(pe.job().pe()).mapped());
  }

  void free(Allocation allocation) {
    allocation.requireCollective();
    change(
        CollectiveCall.FREE.plain(),
        allocation.serial,
        collectives -> {
          revoke(collectives, allocation, "it was freed");
          forget(allocation);
          space.free(allocation.offset, allocation.bytes());
          return true;
        });
  }

  Allocation resize(Allocation allocation, long length) {
    allocation.requireCollective();
    Element element = allocation.element;
    return change(
        CollectiveCall.RESIZE.on(element, (int) allocation.serial),
        length,
        collectives -> {
          String what = length + " " + element.plural();
          long offset = resize(collectives, allocation, element.bytes(length), what);
          forget(allocation);
          return register(
              new Allocation(
                  this, allocation.serial, null, element, length, offset, allocation.alignment));
        });
  }

  /** Resizes in place if it can, and otherwise moves the contents. Returns the new offset. */
  private long resize(Collectives collectives, Allocation old, long bytes, String what) {
    if (bytes <= old.bytes()) {
      revoke(collectives, old, RESIZED);
      space.resize(old.offset, old.bytes(), bytes);
    } else if (space.resize(old.offset, old.bytes(), bytes)) {
      withRollback(
          () -> space.resize(old.offset, bytes, old.bytes()),
          () -> {
            commit(collectives, old.offset + old.bytes(), bytes - old.bytes(), what);
            revoke(collectives, old, RESIZED);
          });
    } else {
      return move(collectives, old, bytes, what);
    }
    return old.offset;
  }

  private long move(Collectives collectives, Allocation allocation, long bytes, String what) {
    long offset = place(collectives, bytes, allocation.alignment, what);
    withRollback(
        () -> space.free(offset, bytes),
        () -> {
          // Revoke before the copy, which would miss a write that another thread has in flight.
          revoke(collectives, allocation, RESIZED);
          MemorySegment.copy(region(), allocation.offset, region(), offset, allocation.bytes());
          // A barrier, so that no PE uses the new array until all have copied.
          withRollback(allocation::restore, () -> world.firstFailing(collectives, 0, false));
        });
    space.free(allocation.offset, allocation.bytes());
    return offset;
  }

  private void free(JobLock lock, long serial) {
    change(
        CollectiveCall.FREE.plain(),
        serial,
        collectives -> {
          boolean unused = lock.tryBeginRemoval();
          OptionalInt user = OptionalInt.of(pe.job().pe());
          try {
            user = world.firstFailing(collectives, 0, !unused);
          } finally {
            if (unused) {
              lock.endRemoval(user.isEmpty() ? "freed" : null);
            }
          }
          if (user.isPresent()) {
            throw new IllegalStateException(
                "cannot free %s: a thread of PE %s holds it or waits for it"
                    .formatted(lock, user.getAsInt()));
          }
          space.free(lock.offset(), locks.bytes());
          return true;
        });
  }

  /** Runs the rest of a change after a barrier in which the PEs compare their requests. */
  private <T> T change(long call, long count, Function<Collectives, T> rest) {
    return world.call(
        collectives -> {
          routes.quietUnmapped();
          VarHandle.fullFence();
          collectives.combine(call, count, 0, Long::sum);
          return rest.apply(collectives);
        });
  }

  private long place(Collectives collectives, long bytes, long alignment, String what) {
    long offset = space.allocate(bytes, alignment, what);
    withRollback(() -> space.free(offset, bytes), () -> commit(collectives, offset, bytes, what));
    return offset;
  }

  private void commit(Collectives collectives, long offset, long bytes, String what) {
    OptionalInt full = world.firstFailing(collectives, offset, !space.zero(offset, bytes));
    if (full.isPresent()) {
      space.discard(offset, bytes);
      // A barrier, so that no PE retries before all have returned their pages.
      world.firstFailing(collectives, 0, false);
      throw space.folderFull(full.getAsInt(), bytes, what);
    }
  }

  private void revoke(Collectives collectives, Allocation allocation, String reason) {
    withRollback(
        allocation::restore,
        () -> {
          boolean revoked = allocation.revoke(reason);
          // A put that another thread issued after the barrier must not land in the next array.
          routes.quietUnmapped();
          OptionalInt pinned = world.firstFailing(collectives, 0, !revoked);
          if (pinned.isPresent()) {
            throw new IllegalStateException(
                "I/O on PE %s still uses a segment of %s, so it stays as it is; try again when that is over"
                    .formatted(pinned.getAsInt(), allocation));
          }
        });
  }

  Allocation register(Allocation allocation) {
    allocations.add(allocation);
    // A concurrent close has either seen this allocation, or is detected here.
    pe.requireOpen();
    return allocation;
  }

  void forget(Allocation allocation) {
    allocations.remove(allocation);
    allocation.dropAliases();
  }

  private static void withRollback(Runnable undo, Runnable steps) {
    try {
      steps.run();
    } catch (RuntimeException e) {
      undo.run();
      throw e;
    }
  }
}
