package io.jshmem.spi;

import io.jshmem.Status;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The {@link Status} that components return. Immutable. */
public final class MessageStatus implements Status {
  private final int source;
  private final int tag;
  private final long bytes;

  /** Creates one; the source is a number in the message's team. */
  public MessageStatus(int source, int tag, long bytes) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
  }

  @Override
  public int source() {
    return source;
  }

  @Override
  public int tag() {
    return tag;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MessageStatus that
        && source == that.source
        && tag == that.tag
        && bytes == that.bytes;
  }

  @Override
  public int hashCode() {
    return Objects.hash(source, tag, bytes);
  }

  @Override
  public String toString() {
    return bytes + " bytes from PE " + source + " with tag " + tag;
  }
}
