package io.jshmem;

/**
 * A call needed a PE that has died, or has left the job. If that is the caller's own PE, the others
 * have declared it dead.
 */
public final class PeerFailedException extends ShmemException {
  private final int pe;

  /** Creates one for a PE of the world. */
  public PeerFailedException(int pe, String message) {
    super(message);
    this.pe = pe;
  }

  /** Returns that PE's number in the world. */
  public int pe() {
    return pe;
  }
}
