package io.jshmem.runtime.store;

/** Why a file of a store is refused, as the rest of a sentence that starts with its path. */
final class Flaw extends Exception {
  Flaw(String message) {
    super(message);
  }

  static Flaw truncated(long bytes, long expected) {
    return new Flaw(
        "is truncated: it has "
            + bytes
            + " bytes of at least "
            + expected
            + "; restore the store from a backup");
  }
}
