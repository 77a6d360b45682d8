package io.jshmem.spml.rdma;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.jshmem.ShmemException;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * How much memory this process may pin.
 *
 * @param bytes negative if there is no limit
 */
record PinningLimit(long bytes) {
  private static final int CAP_IPC_LOCK = 14;

  /** About what UCX's own queues and the pool of buffers may take by default. */
  private static final long USUAL_OVERHEAD = 128 << 20;

  /** What UCX takes with the settings for a tight limit. */
  private static final long LEAST_OVERHEAD = 3 << 20;

  static PinningLimit ofThisProcess() {
    try (Stream<String> status = Files.lines(Path.of("/proc/self/status"), ISO_8859_1)) {
      boolean isExempt =
          status
              .filter(line -> line.startsWith("CapEff:"))
              .anyMatch(
                  line -> new BigInteger(line.substring(7).strip(), 16).testBit(CAP_IPC_LOCK));
      // A capability that was gained in a user namespace does not lift the limit.
      boolean isOutermost = Files.readString(Path.of("/proc/self/uid_map")).contains("4294967295");
      return new PinningLimit(isExempt && isOutermost ? -1 : UcxLibc.lockedMemoryLimit());
    } catch (IOException e) {
      throw new ShmemException("cannot read /proc/self: " + e, e);
    }
  }

  /** Returns whether UCX must do with short queues, and copy all through its own buffers. */
  boolean isTight() {
    return bytes >= 0 && bytes < 2 * USUAL_OVERHEAD;
  }

  /** Throws if the heap would leave too little for UCX, which fails a link when it cannot pin. */
  void requireRoomForHeap(long heapBytes) {
    if (bytes >= 0 && heapBytes > bytes - (isTight() ? LEAST_OVERHEAD : USUAL_OVERHEAD)) {
      throw new ShmemException(cure());
    }
  }

  String cure() {
    return bytes < 0
        ? "ulimit -l is no limit here, so free some memory, also in the heap's folder"
        : "raise ulimit -l from " + bytes / 1024 + " KiB";
  }
}
