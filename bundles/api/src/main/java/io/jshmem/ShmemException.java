package io.jshmem;

/** A failure of the job or of a call, other than a bad argument or use after free. */
public class ShmemException extends RuntimeException {
  /** Creates one whose message gives the place, the cause and the cure. */
  public ShmemException(String message) {
    super(message);
  }

  /** Creates one that another failure caused. */
  public ShmemException(String message, Throwable cause) {
    super(message, cause);
  }
}
