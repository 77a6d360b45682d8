package io.jshmem.spml.rdma;

import static java.lang.Long.parseLong;

import java.util.Optional;

/**
 * What a peer needs to reach a PE's region. UCX's two parts stay in Base64 until they are used.
 *
 * @param worker the address of the PE's worker
 * @param tableKey the key to its {@link KeyTable}, if it has one
 * @param table where that starts in the PE's process
 * @param base where the region starts in the PE's process
 * @param pinnable how many bytes from the region's start the table covers
 * @param bytes the region's size
 */
record RdmaAddress(
    String worker, String tableKey, long table, long base, long pinnable, long bytes) {
  private static final String FORMAT = "ucx3";

  /** Parses an address. Returns nothing if another version of this bundle has written it. */
  static Optional<RdmaAddress> parse(String text) {
    String[] parts = text.split(":", -1);
    if (parts.length != 7 || !parts[0].equals(FORMAT)) {
      return Optional.empty();
    }
    return Optional.of(
        new RdmaAddress(
            parts[1],
            parts[2],
            parseLong(parts[3]),
            parseLong(parts[4]),
            parseLong(parts[5]),
            parseLong(parts[6])));
  }

  String text() {
    return String.join(":", FORMAT, worker, tableKey)
        + ":"
        + table
        + ":"
        + base
        + ":"
        + pinnable
        + ":"
        + bytes;
  }
}
