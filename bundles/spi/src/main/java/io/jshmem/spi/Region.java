package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The memory that a transport serves. The runtime implements it. Thread-safe, and no call blocks
 * for another PE.
 */
@ProviderType
public interface Region {
  /** Is called before the range is zeroed and any peer learns of it. It may block briefly. */
  interface AllocationListener {
    void onAllocated(long offset, long bytes);
  }

  Job job();

  /** Returns all of this PE's region. It stays mapped until the transport is closed. */
  MemorySegment memory();

  /** Returns a PE's region, if this process has mapped it and found that PE's token there. */
  Optional<MemorySegment> mapping(int pe);

  /** Wakes this PE if it sleeps: what a peer's {@link Endpoint#wake} asks for. */
  void wake(boolean force);

  /** Likewise wakes the PE whose region {@link #mapping} has given. */
  default void wakePeer(MemorySegment mapping, boolean force) {}

  /**
   * Keeps the region's pages in place from now on, for a device that registers them. The listener
   * is told what is allocated now and later, except for named objects, until the result is run.
   */
  Runnable pinPages(AllocationListener listener);

  /**
   * Returns how many bytes from the region's start a device may pin. The rest lies in a file on a
   * disk, or in memory that has no room for all its pages.
   */
  default long pinnableBytes() {
    return memory().byteSize();
  }

  /** Returns where the program's objects start. All before belongs to the runtime. */
  default long programOffset() {
    return 0;
  }

  /** Returns where the named objects start, which take the rest of the region. */
  default long namedOffset() {
    return memory().byteSize();
  }

  /** See {@link Rendezvous#networkAddress}. */
  Optional<InetAddress> networkAddress();

  /** Returns whether spinning is worthwhile. It is not if PEs outnumber cores. */
  boolean maySpin();

  /**
   * Reports that an endpoint's {@link Endpoint#health} has turned bad. Does not block; the runtime
   * answers on another thread, by {@link Endpoint#handOver} or {@link Endpoint#abandon}.
   */
  void reportTrouble(int pe);

  /** Reserves zeroed bytes in this PE's private part for the job's life, and returns the offset. */
  long reserve(long bytes);

  /** Returns this PE's incarnation, which its peers need for {@link #refuses}. */
  int incarnation();

  /** Returns whether an incarnation of a PE has been declared dead, and so must be fenced. */
  boolean refuses(int pe, int incarnation);
}
