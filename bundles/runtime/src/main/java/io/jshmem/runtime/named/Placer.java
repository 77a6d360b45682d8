package io.jshmem.runtime.named;

import io.jshmem.runtime.memory.Space;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.store.Entry;
import io.jshmem.spi.Allocator;

/**
 * Finds the place of each new object, for the registrar. The PEs zero some room beyond it as well,
 * so that most small objects need no preparation.
 */
final class Placer {
  private static final long AHEAD_BYTES = 256 << 10;

  private final Space space;
  private final long lockBytes;

  // Free, and zero on every PE.
  private long cleanFrom;
  private long cleanTo;

  Placer(Space space, long lockBytes) {
    this.space = space;
    this.lockBytes = lockBytes;
  }

  /** Plans a creation, or throws if there is no room. The place stays free until the commit. */
  Change plan(Entry wanted, long version) {
    long bytes = wanted.bytes(lockBytes);
    long offset = space.allocate(bytes, alignment(wanted), wanted + " (" + wanted.shape() + ")");
    long footprint = Space.footprint(bytes);
    long cleanBytes = 0;
    if (offset < cleanFrom || offset + footprint > cleanTo) {
      bytes =
          space.resize(offset, bytes, footprint + AHEAD_BYTES) ? footprint + AHEAD_BYTES : bytes;
      cleanBytes = Space.footprint(bytes);
      cleanTo = offset + cleanBytes;
    }
    cleanFrom = offset + footprint;
    space.free(offset, bytes);
    return new Change(
        Change.Verb.CREATE, wanted.placed(version, offset - space.start()), version, cleanBytes);
  }

  /** Learns that the room ahead may not be zero everywhere. */
  void forget() {
    cleanTo = 0;
  }

  static long alignment(Entry entry) {
    return entry.isLock() ? LocalPe.HOT_ALIGNMENT : Allocator.GRANULE;
  }
}
