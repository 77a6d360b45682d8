package io.jshmem.spi.support;

import org.jspecify.annotations.Nullable;

/**
 * Keeps the error that occurred when the result of a non-blocking call was delivered, until the
 * next quiet. The usual cause is that the program has closed the destination's arena too early. Not
 * thread-safe.
 */
public final class DeliveryFailure {
  private @Nullable Throwable failure;
  private @Nullable Thread caller;

  /** Keeps an unchecked exception or an error, for the thread that made the call. */
  public void set(Throwable failure, @Nullable Thread caller) {
    this.failure = failure;
    this.caller = caller;
  }

  public boolean isSet() {
    return failure != null;
  }

  /**
   * Forgets the error, and throws it if this thread made the call. Another thread's quiet must not
   * fail, because it may be part of an unlock or of a transport swap.
   */
  public void report() {
    Throwable own = Thread.currentThread().equals(caller) ? failure : null;
    failure = null;
    caller = null;
    rethrow(own);
  }

  /** Throws an unchecked exception or an error as it is. Does nothing for null. */
  public static void rethrow(@Nullable Throwable failure) {
    if (failure instanceof RuntimeException exception) {
      throw exception;
    } else if (failure instanceof Error error) {
      throw error;
    }
  }
}
