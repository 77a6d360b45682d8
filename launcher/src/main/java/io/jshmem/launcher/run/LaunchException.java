package io.jshmem.launcher.run;

/** The job cannot be started; the message is all that the user needs. */
public class LaunchException extends RuntimeException {
  public LaunchException(String message) {
    super(message);
  }

  public LaunchException(String message, Throwable cause) {
    super(message, cause);
  }
}
