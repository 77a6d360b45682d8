package io.jshmem.control;

/** What the name of a named or replicated object may be. */
public final class ObjectNames {
  /** The most code points in a name. */
  public static final int LONGEST = 256;

  private ObjectNames() {}

  public static void requireValid(String name) {
    int length = name.codePointCount(0, name.length());
    if (length < 1 || length > LONGEST) {
      throw new IllegalArgumentException(
          "a name has 1 to " + LONGEST + " characters, not " + length);
    }
    if (name.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
      throw new IllegalArgumentException(
          "a name must be Unicode text, but this one has half of a surrogate pair");
    }
  }
}
