package io.jshmem.runtime.heap;

import io.jshmem.runtime.team.TeamContext;
import io.jshmem.runtime.type.Element;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.support.ProgressLock;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One allocation on this PE. All segments of it belong to one shared arena, so that closing the
 * arena makes every view throw, even one that another thread is using at that moment.
 */
final class Allocation {
  /** A named array's label, and the check that throws if a PE has lost its part's contents. */
  record Name(String label, IntConsumer requireIntact) {}

  /** The calls to a transport or an {@code atomic} component in flight, which no arena guards. */
  static final class RoutedCalls extends AtomicInteger implements AutoCloseable {
    @Override
    public void close() {
      decrementAndGet();
    }
  }

  final SymmetricHeap heap;
  final long serial;
  final Element element;
  final long length;
  final long offset;
  final long alignment;

  /** Null for a collective allocation. */
  final @Nullable Name name;

  private final ProgressLock lock = new ProgressLock(false);
  private final Set<PartView> bound = new HashSet<>();
  private final Map<TeamContext, ArrayView<?>> aliases = new ConcurrentHashMap<>();
  private final RoutedCalls calls = new RoutedCalls();
  private @Nullable Arena arena;
  private volatile @Nullable String revokedBecause;

  Allocation(
      SymmetricHeap heap,
      long serial,
      @Nullable Name name,
      Element element,
      long length,
      long offset,
      long alignment) {
    this.heap = heap;
    this.name = name;
    this.serial = serial;
    this.element = element;
    this.length = length;
    this.offset = offset;
    this.alignment = alignment;
  }

  long bytes() {
    return length * element.width();
  }

  void requireLive() {
    String reason = revokedBecause;
    if (reason != null) {
      throw new IllegalStateException(this + " cannot be used: " + reason);
    }
  }

  void requireCollective() {
    requireLive();
    if (name != null) {
      throw NamedHandles.notCollective(this);
    }
  }

  /** Starts a routed call, which delays {@link #revoke} until the result is closed. */
  RoutedCalls beginCall() {
    calls.incrementAndGet();
    try {
      requireLive();
      return calls;
    } catch (IllegalStateException e) {
      calls.close();
      throw e;
    }
  }

  /** Gives a view its segment, a slice of its PE's mapped region, and returns that segment. */
  // Revoking closes the arena, and the region stays mapped until then.
  @SuppressWarnings({"restricted", "MustBeClosedChecker"})
  MemorySegment bind(PartView view, MemorySegment region) {
    try (var _ = lock.acquire()) {
      view.requireUsable();
      if (arena == null) {
        arena = Arena.ofShared();
        heap.allocationsByScope.put(arena.scope(), this);
      }
      MemorySegment memory = region.asSlice(offset, bytes()).reinterpret(arena, null);
      // A swap may have unmapped the route and unbound the views since the caller read the mapping.
      if (view.mayKeepMemory()) {
        bound.add(view);
        view.setMemory(memory, heap.routes.inlinesAtomics());
      }
      return memory;
    }
  }

  /**
   * Returns the array's view for a context. It is created on first use, and lasts while both do.
   */
  ArrayView<?> alias(TeamContext context, Supplier<ArrayView<?>> maker) {
    requireLive();
    return aliases.computeIfAbsent(
        context,
        _ -> {
          ArrayView<?> alias = maker.get();
          context.whenClosed(alias.revocation);
          return alias;
        });
  }

  /** Sends the views of a closed context back to their slow path, which throws. */
  void unbind(TeamContext context) {
    aliases.remove(context);
    unbind(view -> view.context.equals(context));
  }

  /** Sends views back to their slow path, which asks for the route. */
  void unbind(Predicate<PartView> chosen) {
    try (var _ = lock.acquire()) {
      List<PartView> views = bound.stream().filter(chosen).toList();
      views.forEach(PartView::clearMemory);
      views.forEach(bound::remove);
    }
  }

  /**
   * Makes every view and segment throw, and fails the messages that use one. Returns false if I/O
   * still pins the memory.
   */
  boolean revoke(String reason) {
    revokedBecause = reason;
    for (int attempt = 0; calls.get() > 0; attempt++) {
      Threads.backOff(attempt);
    }
    try (var _ = lock.acquire()) {
      bound.forEach(PartView::clearMemory);
      bound.clear();
      if (arena == null) {
        return true;
      }
      arena.close();
      heap.allocationsByScope.remove(arena.scope());
      arena = null;
    } catch (IllegalStateException pinned) {
      return false;
    }
    heap.onSegmentsClosed();
    return true;
  }

  /** Makes the views work again, after a free or resize that failed on some PE. */
  void restore() {
    revokedBecause = null;
  }

  /** Unregisters from the contexts, once this allocation is gone for good. */
  void dropAliases() {
    aliases.forEach((context, alias) -> context.forget(alias.revocation));
    aliases.clear();
  }

  @Override
  public String toString() {
    String label = name != null ? name.label : "allocation " + serial;
    return label + " (" + length + " " + element.plural() + ")";
  }
}
