package io.jshmem.runtime.heap;

import static java.util.Objects.requireNonNull;

import io.jshmem.Heap;
import io.jshmem.SymmetricLock;
import io.jshmem.runtime.lock.JobLock;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.memory.Space;
import io.jshmem.runtime.named.Names;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.team.Call;
import io.jshmem.runtime.team.Crew;
import io.jshmem.runtime.team.TeamContext;
import io.jshmem.runtime.type.Element;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.MessageEngine;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The collective part of the heap. Every change first makes sure that all PEs ask for the same, and
 * afterwards that it worked on all, so that their allocators stay alike whatever fails.
 */
public final class SymmetricHeap {
  private final LocalPe pe;
  private final Crew world;
  private final TeamContext defaultContext;
  private final Space space;
  private final Locks locks;
  private final MessageEngine messageEngine;
  private final Set<Block> blocks = ConcurrentHashMap.newKeySet();

  // Changed only inside a collective on the world, which is one thread at a time.
  private long allocations;
  private long lockCount;

  public SymmetricHeap(
      Crew world,
      TeamContext defaultContext,
      Space space,
      Locks locks,
      MessageEngine messageEngine) {
    this.pe = world.pe();
    this.world = world;
    this.defaultContext = defaultContext;
    this.space = space;
    this.locks = locks;
    this.messageEngine = messageEngine;
  }

  /** Returns this heap as the program sees it. */
  public Heap typed(Names names) {
    return new TypedHeap(this, new NamedObjects(this, names, locks), Allocator.GRANULE);
  }

  /**
   * Makes every array throw. Returns false if I/O still pins one, so that nothing may be unmapped.
   */
  public boolean close() {
    return blocks.stream().filter(block -> !block.revoke("its Shmem is closed")).count() == 0;
  }

  /** Takes their mappings from the views whose routes have become calls. */
  public void unbindUnmapped() {
    blocks.forEach(block -> block.unbind(view -> !view.mayKeepMemory()));
  }

  void onSegmentsClosed() {
    if (!pe.isClosed()) {
      messageEngine.onSegmentsClosed();
    }
  }

  LocalPe pe() {
    return pe;
  }

  TeamContext defaultContext() {
    return defaultContext;
  }

  Space space() {
    pe.requireOpen();
    return space;
  }

  Block allocate(Element element, long length, long alignment) {
    return change(
        Call.ALLOCATE.on(element, (int) alignment),
        length,
        lent -> {
          long offset =
              place(lent, element.bytes(length), alignment, length + " " + element.plural());
          return register(new Block(this, ++allocations, element, length, offset, alignment));
        });
  }

  SymmetricLock allocateLock() {
    return change(
        Call.ALLOCATE_LOCK.plain(),
        0,
        lent -> {
          long offset = place(lent, locks.bytes(), LocalPe.HOT_ALIGNMENT, "a lock");
          // In turn, so that locks spread evenly whatever their offsets have in common.
          int home = (int) (lockCount++ % world.size());
          long serial = ++allocations;
          return locks.collective(
              "the lock of allocation " + serial, offset, home, lock -> free(lock, serial));
        });
  }

  void free(Block block) {
    block.requireCollective();
    change(
        Call.FREE.plain(),
        block.serial,
        lent -> {
          revoke(lent, block, "it was freed");
          forget(block);
          space.free(block.offset, block.bytes());
          return true;
        });
  }

  Block resize(Block block, long length) {
    block.requireCollective();
    Element element = block.element;
    return change(
        Call.RESIZE.on(element, (int) block.serial),
        length,
        lent -> {
          long bytes = element.bytes(length);
          String what = length + " " + element.plural();
          String reason = "it was resized; use the array that resize returned";
          long offset = block.offset;
          if (bytes <= block.bytes()) {
            revoke(lent, block, reason);
            space.resize(offset, block.bytes(), bytes);
          } else if (space.resize(offset, block.bytes(), bytes)) {
            undoing(
                () -> space.resize(block.offset, bytes, block.bytes()),
                () -> {
                  commit(lent, block.offset + block.bytes(), bytes - block.bytes(), what);
                  revoke(lent, block, reason);
                });
          } else {
            offset = move(lent, block, bytes, what, reason);
          }
          forget(block);
          return register(new Block(this, block.serial, element, length, offset, block.alignment));
        });
  }

  private long move(Collectives lent, Block block, long bytes, String what, String reason) {
    long offset = place(lent, bytes, block.alignment, what);
    undoing(
        () -> space.free(offset, bytes),
        () -> {
          // Before the copy, which would miss a write that another thread has under way.
          revoke(lent, block, reason);
          MemorySegment region = requireNonNull(pe.window(pe.job().pe()).mapped());
          MemorySegment.copy(region, block.offset, region, offset, block.bytes());
          // Keeps every PE from the new array until all have copied.
          undoing(block::restore, () -> world.firstFailing(lent, 0, false));
        });
    space.free(block.offset, block.bytes());
    return offset;
  }

  private void free(JobLock lock, long serial) {
    change(
        Call.FREE.plain(),
        serial,
        lent -> {
          boolean retired = lock.retire();
          OptionalInt user = OptionalInt.of(pe.job().pe());
          try {
            user = world.firstFailing(lent, 0, !retired);
          } finally {
            if (retired) {
              lock.settle(user.isEmpty() ? "freed" : null);
            }
          }
          if (user.isPresent()) {
            throw new IllegalStateException(
                "cannot free "
                    + lock
                    + ": a thread of PE "
                    + user.getAsInt()
                    + " holds it or waits for it");
          }
          space.free(lock.offset(), locks.bytes());
          return true;
        });
  }

  /** Runs the rest of a change after a barrier in which the PEs compare their requests. */
  private <T> T change(long call, long count, Function<Collectives, T> rest) {
    return world.call(
        lent -> {
          pe.routes().quietDistant();
          VarHandle.fullFence();
          lent.combine(call, count, 0, Long::sum);
          return rest.apply(lent);
        });
  }

  private long place(Collectives lent, long bytes, long alignment, String what) {
    long offset = space.allocate(bytes, alignment, what);
    undoing(() -> space.free(offset, bytes), () -> commit(lent, offset, bytes, what));
    return offset;
  }

  private void commit(Collectives lent, long offset, long bytes, String what) {
    OptionalInt full = world.firstFailing(lent, offset, !space.zero(offset, bytes));
    if (full.isPresent()) {
      space.discard(offset, bytes);
      // Nobody tries again before all have given their pages back.
      world.firstFailing(lent, 0, false);
      throw space.folderFull(full.getAsInt(), bytes, what);
    }
  }

  private void revoke(Collectives lent, Block block, String reason) {
    undoing(
        block::restore,
        () -> {
          boolean revoked = block.revoke(reason);
          // A put that another thread has issued since the barrier would land in the next array.
          pe.routes().quietDistant();
          OptionalInt pinned = world.firstFailing(lent, 0, !revoked);
          if (pinned.isPresent()) {
            throw new IllegalStateException(
                "I/O on PE "
                    + pinned.getAsInt()
                    + " still uses a segment of "
                    + block
                    + ", so it stays as it is; try again when that is over");
          }
        });
  }

  Block register(Block block) {
    blocks.add(block);
    // A close on another thread has either seen this block, or is seen here.
    pe.requireOpen();
    return block;
  }

  void forget(Block block) {
    blocks.remove(block);
    block.retire();
  }

  private static void undoing(Runnable undo, Runnable steps) {
    try {
      steps.run();
    } catch (RuntimeException e) {
      undo.run();
      throw e;
    }
  }
}
