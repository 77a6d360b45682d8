package io.jshmem.runtime.control;

/** Why a round of changes is held. */
enum Cause {
  SET("set"),
  SOURCES("configuration"),
  BUNDLES("bundles");

  static final String KEY = "cause";

  final String title;

  Cause(String title) {
    this.title = title;
  }

  /**
   * A bundle goes whether or not the job can do without it, so each PE takes the best that is left.
   */
  boolean isStrict() {
    return this != BUNDLES;
  }
}
