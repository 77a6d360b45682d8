package io.jshmem.runtime.control;

/** Why a round of changes is held. */
enum Cause {
  SET("set"),
  SOURCES("configuration"),
  BUNDLES("bundles"),
  /** A transport must be started anew, because a failed PE could still reach it. */
  FAILURE("transports after a failure");

  static final String KEY = "cause";

  final String title;

  Cause(String title) {
    this.title = title;
  }

  /**
   * A bundle or a PE goes whether or not the job can do without it, so each PE takes the best that
   * is left.
   */
  boolean isStrict() {
    return this == SET || this == SOURCES;
  }
}
