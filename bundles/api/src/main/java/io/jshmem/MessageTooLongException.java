package io.jshmem;

/**
 * A message did not fit its buffer. It is dropped, the buffer is untouched, and later messages are
 * unharmed.
 */
public final class MessageTooLongException extends ShmemException {
  /** Creates one whose message gives both sizes. */
  public MessageTooLongException(String message) {
    super(message);
  }
}
