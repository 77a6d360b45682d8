package io.jshmem.spml.rdma;

import java.lang.foreign.MemorySegment;
import java.util.Base64;
import java.util.Optional;

/**
 * What a peer needs to reach a PE's region. UCX's two parts stay in Base64 until they are used.
 *
 * @param worker the address of the PE's worker
 * @param key the key to the region
 * @param base where the region starts in the PE's process
 * @param bytes the region's size
 */
record Address(String worker, String key, long base, long bytes) {
  private static final String FORMAT = "ucx1";

  static Address of(byte[] worker, byte[] key, MemorySegment region) {
    Base64.Encoder encoder = Base64.getEncoder();
    return new Address(
        encoder.encodeToString(worker),
        encoder.encodeToString(key),
        region.address(),
        region.byteSize());
  }

  /** Returns nothing for the text of a version of this bundle that has another format. */
  static Optional<Address> parse(String text) {
    String[] parts = text.split(":", -1);
    return parts.length == 5 && parts[0].equals(FORMAT)
        ? Optional.of(
            new Address(parts[1], parts[2], Long.parseLong(parts[3]), Long.parseLong(parts[4])))
        : Optional.empty();
  }

  String text() {
    return FORMAT + ":" + worker + ":" + key + ":" + base + ":" + bytes;
  }
}
