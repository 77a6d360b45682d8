package io.jshmem.spml.rdma;

import static java.lang.Long.parseLong;

import java.util.Optional;

/**
 * What a peer needs to reach a PE's region. UCX's two parts stay in Base64 until they are used.
 *
 * @param worker the address of the PE's worker
 * @param key the key to the registered bytes, if there are any
 * @param base where the region starts in the PE's process
 * @param registered how many bytes from the region's start a card can read and write
 * @param bytes the region's size
 */
record RdmaAddress(String worker, String key, long base, long registered, long bytes) {
  private static final String FORMAT = "ucx2";

  /** Parses an address. Returns nothing if another version of this bundle has written it. */
  static Optional<RdmaAddress> parse(String text) {
    String[] parts = text.split(":", -1);
    if (parts.length != 6 || !parts[0].equals(FORMAT)) {
      return Optional.empty();
    }
    return Optional.of(
        new RdmaAddress(
            parts[1], parts[2], parseLong(parts[3]), parseLong(parts[4]), parseLong(parts[5])));
  }

  String text() {
    return FORMAT + ":" + worker + ":" + key + ":" + base + ":" + registered + ":" + bytes;
  }
}
