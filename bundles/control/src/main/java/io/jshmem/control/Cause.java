package io.jshmem.control;

/** Why the job's settings or transports are to change. */
public enum Cause {
  SET("set"),
  SOURCES("configuration"),
  BUNDLES("bundles"),
  /** A transport must be started anew, because a failed PE could still reach it. */
  FAILURE("transports after a failure");

  private final String title;

  Cause(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  /**
   * A bundle or a PE goes whether or not the job can do without it, so each PE takes the best that
   * is left.
   */
  public boolean isStrict() {
    return this == SET || this == SOURCES;
  }
}
