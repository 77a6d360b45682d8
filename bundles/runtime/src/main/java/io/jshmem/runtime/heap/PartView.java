package io.jshmem.runtime.heap;

import static java.util.Objects.requireNonNull;

import io.jshmem.Longs;
import io.jshmem.Part;
import io.jshmem.ShmemException;
import io.jshmem.Signal;
import io.jshmem.SymmetricLongs;
import io.jshmem.runtime.memory.BulkCopy;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.team.TeamContext;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.support.Buffers;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One PE's part of an array, untyped: everything that the typed views share.
 *
 * <p>The typed fast paths read {@link #memory} or {@link #atomicMemory} on each access. These are
 * null before the first use, after a free, and if the route or the {@code atomic} component needs a
 * call. The methods here are the slow paths for those cases.
 */
abstract class PartView implements Part {
  volatile @Nullable MemorySegment memory;
  volatile @Nullable MemorySegment atomicMemory;

  /** The same as {@link #memory}, for accesses that the JIT may take out of a loop. */
  @Nullable MemorySegment plainMemory;

  final long length;
  final Allocation allocation;
  final TeamContext context;
  final PeerWindow peer;
  private final Routes routes;
  private final MembershipView members;
  private final int width;

  PartView(Allocation allocation, TeamContext context, PeerWindow peer) {
    this.length = allocation.length;
    this.allocation = allocation;
    this.context = context;
    this.peer = peer;
    this.routes = allocation.heap.routes;
    this.members = allocation.heap.members;
    this.width = allocation.element.width();
  }

  final void setMemory(MemorySegment segment, boolean inlinesAtomics) {
    atomicMemory = inlinesAtomics ? segment : null;
    plainMemory = segment;
    memory = segment;
  }

  final void clearMemory() {
    memory = null;
    plainMemory = null;
    atomicMemory = null;
  }

  final boolean mayKeepMemory() {
    return peer.mapped() != null && members.hasMajority();
  }

  final void requireUsable() {
    members.requireMember();
    allocation.requireLive();
    context.requireOpen();
    if (allocation.name == null) {
      members.requireFirstIncarnation(peer.pe(), allocation);
    } else {
      allocation.name.requireIntact().accept(peer.pe());
    }
  }

  /**
   * Returns the part's segment if its route is a mapping, and throws if the part may not be used.
   */
  final @Nullable MemorySegment resolve() {
    MemorySegment known = memory;
    if (known != null) {
      return known;
    }
    requireUsable();
    MemorySegment region = peer.mapped();
    if (region == null) {
      peer.requireRoute();
      return null;
    }
    return allocation.bind(this, region);
  }

  /** While this PE has no majority, no view keeps a segment, so every write reaches this check. */
  final @Nullable MemorySegment resolveToWrite() {
    if (memory == null) {
      members.requireMajority();
    }
    return resolve();
  }

  /** Keeps the first access out of the program's loop, whose slow path the JIT then leaves out. */
  final void resolveEarly() {
    try {
      resolve();
    } catch (ShmemException | IllegalStateException _) {
      // An access throws it again.
    }
  }

  final IndexedAccess indexed() {
    return new IndexedAccess(this, routes);
  }

  final long loadRouted(long index) {
    MemorySegment mapped = resolve();
    long offset = offset(index, 1);
    if (mapped != null) {
      return Words.load(mapped, offset, width);
    }
    try (var _ = allocation.beginCall()) {
      return peer.load(allocation.offset + offset, width);
    }
  }

  final void storeRouted(long index, long bits) {
    MemorySegment mapped = resolveToWrite();
    long offset = offset(index, 1);
    if (mapped != null) {
      Words.store(mapped, offset, width, bits);
    } else {
      try (var _ = allocation.beginCall()) {
        peer.store(allocation.offset + offset, width, bits);
        peer.noteUnconfirmedWrite();
      }
    }
  }

  final long atomicRouted(AtomicOperation operation, long index, long operand, long expected) {
    resolveToWrite();
    long offset = offset(index, 1);
    MemorySegment mapped = atomicMemory;
    if (mapped != null) {
      return Words.atomic(mapped, operation, offset, width, operand, expected);
    }
    try (var _ = allocation.beginCall()) {
      return routes
          .atomics()
          .apply(peer.pe(), operation, allocation.offset + offset, width, operand, expected);
    }
  }

  final void startAtomic(
      AtomicOperation operation,
      long index,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    if (resolveToWrite() != null) {
      long before = atomicRouted(operation, index, operand, expected);
      if (result != null) {
        result.accept(before);
      }
      return;
    }
    try (var _ = allocation.beginCall()) {
      long offset = allocation.offset + offset(index, 1);
      routes.atomics().start(peer.pe(), operation, offset, width, operand, expected, result);
      peer.noteUnconfirmedWrite();
    }
  }

  @Override
  public final void get(long index, MemorySegment into) {
    MemorySegment mapped = resolve();
    long offset = offset(index, allocation.element.count(into));
    Buffers.requireWritable(into);
    if (mapped != null) {
      BulkCopy.get(mapped, offset, into, 0, into.byteSize());
    } else {
      getRouted(offset, into, 0, into.byteSize());
    }
  }

  @Override
  public final void put(long index, MemorySegment values) {
    MemorySegment mapped = resolveToWrite();
    long offset = offset(index, allocation.element.count(values));
    Buffers.requireReadable(values);
    if (mapped != null) {
      BulkCopy.put(values, 0, mapped, offset, values.byteSize());
    } else {
      putRouted(offset, values, 0, values.byteSize());
    }
  }

  @Override
  public final void startGet(long index, MemorySegment into) {
    Buffers.requireShared(into);
    if (resolve() != null) {
      get(index, into);
    } else {
      try (var _ = allocation.beginCall()) {
        long offset = offset(index, allocation.element.count(into));
        peer.startGet(allocation.offset + offset, Buffers.requireWritable(into));
        peer.noteUnconfirmedWrite();
      }
    }
  }

  @Override
  public final void startPut(long index, MemorySegment values) {
    Buffers.requireShared(values);
    if (resolveToWrite() != null) {
      put(index, values);
    } else if (Buffers.isCloseable(values)) {
      startPutFromCloseable(index, values);
    } else {
      startPutRouted(index, Buffers.requireReadable(values));
    }
  }

  private void startPutFromCloseable(long index, MemorySegment values) {
    Allocation source = allocation.heap.allocationsByScope.get(values.scope());
    MemorySegment region = allocation.heap.region();
    long offset = Buffers.offsetIn(region, values);
    if (source == null || offset < 0) {
      // The program could close this arena before the quiet, which would lose the put.
      put(index, values);
      return;
    }
    // The region outlasts the array, whose memory is reused only after this call and a quiet.
    try (var _ = source.beginCall()) {
      Buffers.requireReadable(values);
      startPutRouted(index, region.asSlice(offset, values.byteSize()));
    }
  }

  private void startPutRouted(long index, MemorySegment values) {
    try (var _ = allocation.beginCall()) {
      peer.startPut(allocation.offset + offset(index, allocation.element.count(values)), values);
      peer.noteUnconfirmedWrite();
    }
  }

  @Override
  public final void getBlocks(
      long index, long stride, MemorySegment into, long intoStride, long blockLength, long blocks) {
    MemorySegment mapped = resolve();
    requireBlocks(index, stride, Buffers.requireWritable(into), intoStride, blockLength, blocks);
    long bytes = blockLength * width;
    for (long i = 0; i < blocks && bytes > 0; i++) {
      long offset = (index + i * stride) * width;
      if (mapped != null) {
        MemorySegment.copy(Words.exact(mapped), offset, into, i * intoStride * width, bytes);
      } else {
        getRouted(offset, into, i * intoStride * width, bytes);
      }
    }
  }

  @Override
  public final void putBlocks(
      long index,
      long stride,
      MemorySegment values,
      long valueStride,
      long blockLength,
      long blocks) {
    MemorySegment mapped = resolveToWrite();
    requireBlocks(index, stride, Buffers.requireReadable(values), valueStride, blockLength, blocks);
    long bytes = blockLength * width;
    for (long i = 0; i < blocks && bytes > 0; i++) {
      long offset = (index + i * stride) * width;
      if (mapped != null) {
        MemorySegment.copy(values, i * valueStride * width, Words.exact(mapped), offset, bytes);
      } else {
        putRouted(offset, values, i * valueStride * width, bytes);
      }
    }
  }

  @Override
  public final void putSignal(
      long index,
      MemorySegment values,
      SymmetricLongs signals,
      long signalIndex,
      Signal signal,
      long value) {
    Longs target = signalTarget(signals, signalIndex, signal);
    put(index, values);
    peer.fence();
    target.signal(signalIndex, signal, value);
  }

  @Override
  public final void startPutSignal(
      long index,
      MemorySegment values,
      SymmetricLongs signals,
      long signalIndex,
      Signal signal,
      long value) {
    Longs target = signalTarget(signals, signalIndex, signal);
    startPut(index, values);
    peer.fence();
    target.signal(signalIndex, signal, value);
  }

  @Override
  public final Optional<MemorySegment> mapped() {
    return Optional.ofNullable(resolve());
  }

  @Override
  public final String toString() {
    return allocation + " on PE " + peer.pe();
  }

  /** Returns the byte offset of a range of elements within the part, after checking its bounds. */
  final long offset(long index, long count) {
    return Objects.checkFromIndexSize(index, count, length) * width;
  }

  /**
   * Returns the target's part of the signals. Call it first, so that a bad signal writes no data.
   */
  final Longs signalTarget(SymmetricLongs signals, long signalIndex, Signal signal) {
    requireNonNull(signal, "signal");
    if (!(requireNonNull(signals) instanceof LongsArray array)
        || !array.allocation.heap.equals(allocation.heap)) {
      throw new IllegalArgumentException("the signals are not an array of this PE's heap");
    }
    TeamContext world = allocation.heap.defaultContext;
    LongsPart target = (array.context.equals(world) ? array : array.on(world)).part(peer.pe());
    target.resolveToWrite();
    Objects.checkIndex(signalIndex, target.length);
    return target;
  }

  private void getRouted(long offset, MemorySegment into, long intoOffset, long bytes) {
    try (var _ = allocation.beginCall()) {
      peer.get(allocation.offset + offset, into, intoOffset, bytes);
    }
  }

  private void putRouted(long offset, MemorySegment values, long valuesOffset, long bytes) {
    try (var _ = allocation.beginCall()) {
      peer.put(allocation.offset + offset, values, valuesOffset, bytes);
      peer.noteUnconfirmedWrite();
    }
  }

  private void requireBlocks(
      long index,
      long stride,
      MemorySegment buffer,
      long bufferStride,
      long blockLength,
      long blocks) {
    if (blockLength < 0
        || blocks < 0
        || Math.min(stride, bufferStride) < Math.max(1, blockLength)) {
      throw new IllegalArgumentException(
          "cannot move %s blocks of %s elements with the strides %s and %s; a stride is at least 1, and at least a block's length"
              .formatted(blocks, blockLength, stride, bufferStride));
    }
    offset(index, span(stride, blockLength, blocks));
    Objects.checkFromIndexSize(
        0, span(bufferStride, blockLength, blocks), allocation.element.count(buffer));
  }

  private static long span(long stride, long blockLength, long blocks) {
    if (blocks == 0 || blockLength == 0) {
      return 0;
    }
    return blocks - 1 > (Long.MAX_VALUE - blockLength) / stride
        ? Long.MAX_VALUE
        : (blocks - 1) * stride + blockLength;
  }
}
