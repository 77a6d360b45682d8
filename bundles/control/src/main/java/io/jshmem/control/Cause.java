package io.jshmem.control;

/** Why the job's settings or transports are to change. */
public enum Cause {
  SET("set"),
  SOURCES("configuration"),
  BUNDLES("bundles"),
  /** A transport must be restarted, because it could not fence a failed PE. */
  FAILURE("transports after a failure");

  private final String title;

  Cause(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  /**
   * Returns whether the change is refused if some PE cannot follow it. A bundle that stops or a PE
   * that fails cannot be refused, so then each PE takes the best transport that is left.
   */
  public boolean isStrict() {
    return this == SET || this == SOURCES;
  }
}
