package io.jshmem;

/** The settings are wrong, or the job could not be formed. */
public final class StartupException extends ShmemException {
  /** Creates one whose message gives the place, the cause and the cure. */
  public StartupException(String message) {
    super(message);
  }

  /** Creates one that another failure caused. */
  public StartupException(String message, Throwable cause) {
    super(message, cause);
  }
}
