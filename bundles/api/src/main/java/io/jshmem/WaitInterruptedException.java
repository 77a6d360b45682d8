package io.jshmem;

/** The thread was interrupted while it waited. Its interrupt flag is still set. */
public final class WaitInterruptedException extends ShmemException {
  /** Creates one whose message says what the thread waited for. */
  public WaitInterruptedException(String message) {
    super(message);
  }
}
