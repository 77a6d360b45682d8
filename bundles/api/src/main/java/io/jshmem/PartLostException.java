package io.jshmem;

/**
 * One PE's part of a named array has lost its contents, for example because that PE rejoined on
 * another host with no store. Every access to the part throws this until {@link Heap#resetLost} or
 * {@link Heap#remove}.
 */
public final class PartLostException extends ShmemException {
  private final String name;
  private final int pe;

  /** Creates one for an array's name and a PE of the world. */
  public PartLostException(String name, int pe, String message) {
    super(message);
    this.name = name;
    this.pe = pe;
  }

  /** Returns the array's name. */
  public String name() {
    return name;
  }

  /** Returns the number in the world of the PE whose part is lost. */
  public int pe() {
    return pe;
  }
}
