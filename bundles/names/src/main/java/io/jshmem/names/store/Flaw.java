package io.jshmem.names.store;

/** What is wrong with a file of a store, as the rest of a sentence that starts with its path. */
final class Flaw extends Exception {
  Flaw(String message) {
    super(message);
  }

  static Flaw truncated(long bytes, long expected) {
    return new Flaw("is truncated: it has " + bytes + " bytes of at least " + expected);
  }
}
