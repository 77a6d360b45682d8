package io.jshmem.names;

/** What a name stands for: an array of one of the six element types, or a lock. */
public enum EntryType {
  BYTE('B', Byte.BYTES),
  SHORT('S', Short.BYTES),
  INT('I', Integer.BYTES),
  LONG('J', Long.BYTES),
  FLOAT('F', Float.BYTES),
  DOUBLE('D', Double.BYTES),
  LOCK('L', 0);

  /** The letters are part of the store's format, so they never change. */
  final char letter;

  final int width;

  EntryType(char letter, int width) {
    this.letter = letter;
    this.width = width;
  }

  static EntryType of(char letter) {
    for (EntryType type : values()) {
      if (type.letter == letter) {
        return type;
      }
    }
    throw new IllegalArgumentException("no type has the letter " + letter);
  }
}
