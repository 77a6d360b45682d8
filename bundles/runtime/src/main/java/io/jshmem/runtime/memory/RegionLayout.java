package io.jshmem.runtime.memory;

/**
 * A PE's region, which is the same on every PE: a header, then the runtime's private words, the
 * collective objects and the named ones. Each part starts on a page, so that it can be mapped by
 * itself.
 */
public record RegionLayout(long privateBytes, long collectiveBytes, long namedBytes) {
  /** Raised whenever PEs of two builds could no longer work together. */
  public static final long VERSION = 8;

  /** The largest page of the usual machines, and the unit in which memory is committed. */
  public static final long PAGE = 64 * 1024;

  // The header. Its first words are written once, before any peer reads them.
  static final long MAGIC = 0;
  static final long LAYOUT_VERSION = 8;
  static final long TOKEN = 16;
  static final long PART_SIZES = 24;

  /** The words of {@code Doorbell}, which every signaller reads. */
  public static final long DOORBELL = 256;

  /** Set by the PE that ends the job; see {@code Presence}. */
  public static final long GLOBAL_EXIT = 512;

  /** 1 + the number of the first PE that another has given up on, or 0. */
  public static final long FIRST_LOSS = 520;

  /** The words that count the changes of replicated queues, so that waiting threads wake. */
  public static final long QUEUE_CHANGES = 640;

  public static final int QUEUE_WORDS = 32;

  // From offset 1024, the header belongs to the command line; see AdminMailbox.

  /** "jshmem" and two zeros, read as a little-endian word. */
  static final long MAGIC_VALUE = 0x6d656d68736aL;

  public long privateStart() {
    return PAGE;
  }

  public long collectiveStart() {
    return privateStart() + roundUp(privateBytes, PAGE);
  }

  public long namedStart() {
    return collectiveStart() + roundUp(collectiveBytes, PAGE);
  }

  public long bytes() {
    return namedStart() + roundUp(namedBytes, PAGE);
  }

  public static long roundUp(long bytes, long unit) {
    return Math.ceilDiv(bytes, unit) * unit;
  }
}
