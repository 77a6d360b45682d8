package io.jshmem.names;

import io.jshmem.HeapExhaustedException;
import io.jshmem.ShmemException;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * How a request, or one member's part in it, has ended.
 *
 * @param version what the caller's PE must have applied before the call returns
 * @param value the first token of a range, or with {@link Status#NO_ROOM} the bytes that are free
 * @param message a member's description of its failure
 */
public record Outcome(Status status, long version, long value, String message) {
  static final Outcome OK = done(0);

  /** From {@link #NO_ROOM} on, the request has changed no name. */
  public enum Status {
    DONE,
    /** There was nothing to do: the name was there already, or was not. */
    NOTHING,
    /**
     * The job has made the change, but this PE cannot write its journal, so the change is not
     * visible here yet.
     */
    BEHIND,
    NO_ROOM,
    FOLDER_FULL,
    IN_USE,
    FAILED
  }

  static Outcome done(long version) {
    return new Outcome(Status.DONE, version, 0, "");
  }

  static Outcome nothing(long version) {
    return new Outcome(Status.NOTHING, version, 0, "");
  }

  /** Returns the outcome of an effect, given what it has thrown. */
  static Outcome of(@Nullable Throwable thrown) {
    Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    return switch (cause) {
      case null -> OK;
      case HeapExhaustedException e -> failure(Status.FOLDER_FULL, e.getMessage());
      case IllegalStateException e -> failure(Status.IN_USE, e.getMessage());
      case ShmemException e -> failure(Status.FAILED, e.getMessage());
      default -> failure(Status.FAILED, cause.toString());
    };
  }

  static Outcome read(Decoder in) {
    return new Outcome(in.getEnum(Status.values()), in.getLong(), in.getLong(), in.getText());
  }

  public boolean isFailure() {
    return status != Status.DONE && status != Status.NOTHING;
  }

  Encoder write(Encoder out) {
    return out.putEnum(status).putLong(version).putLong(value).putText(message);
  }

  byte[] toBytes() {
    return write(new Encoder()).toBytes();
  }

  private static Outcome failure(Status status, @Nullable String message) {
    return new Outcome(status, 0, 0, String.valueOf(message));
  }
}
