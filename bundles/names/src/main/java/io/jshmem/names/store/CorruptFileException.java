package io.jshmem.names.store;

/** A file of the store is damaged. The message continues a sentence that starts with its path. */
final class CorruptFileException extends Exception {
  CorruptFileException(String message) {
    super(message);
  }

  static CorruptFileException truncated(long bytes, long expected) {
    return new CorruptFileException(
        "is truncated: it has " + bytes + " bytes of at least " + expected);
  }
}
