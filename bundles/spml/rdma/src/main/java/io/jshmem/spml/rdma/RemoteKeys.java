package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Base64;

/** The keys to a peer's region that one endpoint has read so far. Guarded by the engine's lock. */
final class RemoteKeys {
  /** An extent that was not registered is looked up again after this long. */
  private static final long LOOK_UP_NANOS = 100_000_000;

  private final Ucp ucp;
  private final long endpoint;
  private final RdmaAddress address;
  private final KeyTable layout;
  private final long tableKey;
  private final long[] keys;
  private final long[] lookedUpAt;

  RemoteKeys(Ucp ucp, long endpoint, RdmaAddress address) {
    this.ucp = ucp;
    this.endpoint = endpoint;
    this.address = address;
    this.layout = new KeyTable(address.pinnable());
    this.keys = new long[layout.extents()];
    this.lookedUpAt = new long[keys.length];
    Arrays.fill(lookedUpAt, System.nanoTime() - LOOK_UP_NANOS);
    this.tableKey = unpack(Base64.getDecoder().decode(address.tableKey()));
  }

  /** Returns the {@code ucp_rkey_h} for an operation, or 0 if the card cannot perform it. */
  long keyFor(RdmaOperation operation) {
    return switch (operation.kind) {
      case PING, KEY -> tableKey;
      default -> keyAt(operation.offset);
    };
  }

  long keyAt(long offset) {
    return offset < layout.pinnable() ? keys[layout.extentOf(offset)] : 0;
  }

  /** Returns the address in the peer's process that an operation reads or writes. */
  long addressOf(RdmaOperation operation) {
    return switch (operation.kind) {
      case PING -> address.table();
      case KEY -> address.table() + (long) layout.extentOf(operation.offset) * KeyTable.ENTRY_BYTES;
      default -> address.base() + operation.offset;
    };
  }

  /** Returns how many bytes from an offset have the same key. */
  long bytesInExtent(long offset) {
    return layout.bytesInExtent(offset);
  }

  /**
   * Returns whether the key for an operation is to be looked up now. An atomic always asks, because
   * it must not go to the peer's thread if the card performs others.
   */
  boolean beginLookUp(RdmaOperation operation) {
    long offset = operation.offset;
    if (offset >= layout.pinnable() || keyAt(offset) != 0) {
      return false;
    }
    int extent = layout.extentOf(offset);
    long now = System.nanoTime();
    boolean isDue =
        operation.kind == RdmaOperation.Kind.ATOMIC || now - lookedUpAt[extent] >= LOOK_UP_NANOS;
    if (isDue) {
      lookedUpAt[extent] = now;
    }
    return isDue;
  }

  void finishLookUp(long offset, MemorySegment entry) {
    if (keyAt(offset) == 0) {
      KeyTable.read(entry).ifPresent(key -> keys[layout.extentOf(offset)] = unpack(key));
    }
  }

  void destroy() {
    ucp.rkeyDestroy(tableKey);
    Arrays.stream(keys).filter(key -> key != 0).forEach(ucp::rkeyDestroy);
  }

  private long unpack(byte[] key) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG);
      ucp.check(
          ucp.epRkeyUnpack(endpoint, arena.allocateFrom(JAVA_BYTE, key).address(), out.address()),
          "read the peer's key",
          "use one version of UCX on all PEs");
      return out.get(JAVA_LONG, 0);
    }
  }
}
