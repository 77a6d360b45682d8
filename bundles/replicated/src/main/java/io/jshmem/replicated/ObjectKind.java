package io.jshmem.replicated;

import java.util.Locale;
import java.util.stream.Stream;

/** What a replicated object is. */
public enum ObjectKind {
  COUNTER('C', 256),
  MAP('M', 32 << 10),
  QUEUE('Q', 32 << 10);

  /** What stands for it in a store. */
  final char letter;

  /** What it counts against {@code replicated.size} while it is empty. */
  final long emptyBytes;

  ObjectKind(char letter, long emptyBytes) {
    this.letter = letter;
    this.emptyBytes = emptyBytes;
  }

  static ObjectKind of(int letter) {
    return Stream.of(values())
        .filter(kind -> kind.letter == letter)
        .findAny()
        .orElseThrow(() -> new IllegalArgumentException("no kind has the letter " + letter));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
