package io.jshmem.spml.rdma;

import io.jshmem.ShmemException;
import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Registers the extents of this PE's region that are in use, and publishes their keys in a {@link
 * KeyTable}. Guarded by the engine's lock.
 */
final class HeapRegistrations {
  private static final int PAGE = 4096;

  private final UcpContext context;
  private final Job job;
  private final MemorySegment memory;
  private final KeyTable layout;
  private final MemorySegment table;
  private final String tableKey;
  private final long[] registrations;
  private long pinnedBytes;
  private long allocatedEnd;
  private boolean isRefused;
  private @Nullable String warning;

  /** Registers nothing if {@code pinnable} is 0. The arena must outlive the context. */
  HeapRegistrations(UcpContext context, Arena arena, Region region, long pinnable) {
    this.context = context;
    this.job = region.job();
    this.memory = region.memory();
    this.layout = new KeyTable(pinnable);
    this.registrations = new long[layout.extents()];
    this.table =
        arena.allocate(
            Math.ceilDiv((long) layout.extents() * KeyTable.ENTRY_BYTES, PAGE) * PAGE, PAGE);
    this.tableKey =
        pinnable == 0
            ? ""
            : Base64.getEncoder().encodeToString(context.key(context.register(table, false)));
  }

  RdmaAddress address(String worker) {
    return new RdmaAddress(
        worker, tableKey, table.address(), memory.address(), layout.pinnable(), memory.byteSize());
  }

  /** Registers a range that the runtime has allocated, and that no peer can free. */
  void onAllocated(long offset, long bytes) {
    register(offset, bytes);
    allocatedEnd = Math.max(allocatedEnd, offset + bytes);
  }

  /** Registers the extents of a range. After a refusal it tries no more. */
  void register(long offset, long bytes) {
    long size = layout.extentBytes();
    for (long start = offset / size * size;
        start < Math.min(offset + bytes, layout.pinnable()) && !isRefused;
        start += size) {
      if (registrations[layout.extentOf(start)] == 0) {
        try {
          registerExtent(start, Math.min(size, layout.pinnable() - start));
        } catch (ShmemException e) {
          isRefused = true;
          warning =
              "the network card reaches only %s KiB of this PE's heap, and this PE's thread serves the puts and gets to the rest: %s"
                  .formatted(pinnedBytes >> 10, e.getMessage());
        }
      }
    }
  }

  /** Logging may park, so only a platform thread calls this. */
  void logRefusal() {
    if (warning != null) {
      job.log(System.Logger.Level.WARNING, warning);
      warning = null;
    }
  }

  /** Returns the same bytes as a slice of the region, if they are allocated memory of it. */
  @Nullable MemorySegment find(MemorySegment segment) {
    long offset = Buffers.offsetIn(memory, segment);
    return offset >= 0 && offset + segment.byteSize() <= Math.min(allocatedEnd, layout.pinnable())
        ? memory.asSlice(offset, segment.byteSize())
        : null;
  }

  /** Returns the {@code ucp_mem_h} of an address that {@link #find} gave, or 0. */
  long registrationAt(long address) {
    return registrations[layout.extentOf(address - memory.address())];
  }

  /** Returns how many bytes from such an address have the same registration. */
  long bytesInExtent(long address) {
    return layout.bytesInExtent(address - memory.address());
  }

  private void registerExtent(long start, long bytes) {
    context.limit.requireRoomForHeap(pinnedBytes + bytes);
    int extent = layout.extentOf(start);
    long registration = context.register(memory.asSlice(start, bytes), true);
    if (!KeyTable.write(
        context.key(registration), table.asSlice((long) extent * KeyTable.ENTRY_BYTES))) {
      throw new ShmemException("UCX's keys are too long; name fewer devices in spml.rdma.devices");
    }
    registrations[extent] = registration;
    pinnedBytes += bytes;
  }
}
