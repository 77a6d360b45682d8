package io.jshmem.p2p.envelope;

import io.jshmem.Status;
import org.jspecify.annotations.Nullable;

/** The {@link Status} of a message. */
record MessageStatus(int source, int tag, long bytes) implements Status {
  /** A cache that threads share without a lock, which the final fields make safe. */
  private static final @Nullable MessageStatus[] RECENT = new MessageStatus[4096];

  /**
   * The source is a rank in the message's team. Steady traffic gets the same objects again, and so
   * allocates none.
   */
  static Status of(int source, int tag, long bytes) {
    int slot = (source * 61 + tag + (int) bytes * 17) & (RECENT.length - 1);
    MessageStatus status = RECENT[slot];
    if (status == null || status.source != source || status.tag != tag || status.bytes != bytes) {
      status = new MessageStatus(source, tag, bytes);
      RECENT[slot] = status;
    }
    return status;
  }

  @Override
  public String toString() {
    return bytes + " bytes from PE " + source + " with tag " + tag;
  }
}
