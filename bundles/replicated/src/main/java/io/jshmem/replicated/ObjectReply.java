package io.jshmem.replicated;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The reply to an {@link ObjectCommand}, whose description says what the value is. */
@SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
public record ObjectReply(Result result, byte @Nullable [] value) {
  /** Nothing has changed, unless it is {@link #DONE}. */
  public enum Result {
    DONE,
    /** The command's condition does not hold. */
    REFUSED,
    /** The object was removed. */
    GONE,
    /** The objects would take more than the sender's limit. */
    FULL
  }

  static final ObjectReply DONE = new ObjectReply(Result.DONE, null);
  static final ObjectReply REFUSED = new ObjectReply(Result.REFUSED, null);
  static final ObjectReply GONE = new ObjectReply(Result.GONE, null);
  static final ObjectReply FULL = new ObjectReply(Result.FULL, null);

  private static final Result[] RESULTS = Result.values();

  public static ObjectReply decode(byte[] bytes) {
    return new ObjectReply(
        RESULTS[bytes[0]], bytes[1] == 0 ? null : Arrays.copyOfRange(bytes, 2, bytes.length));
  }

  public boolean isDone() {
    return result == Result.DONE;
  }

  /** Every member keeps a reply for a while, so it has no spare room. */
  @SuppressWarnings("EnumOrdinal")
  byte[] encode() {
    byte[] bytes = new byte[2 + (value == null ? 0 : value.length)];
    bytes[0] = (byte) result.ordinal();
    if (value != null) {
      bytes[1] = 1;
      System.arraycopy(value, 0, bytes, 2, value.length);
    }
    return bytes;
  }
}
