package io.jshmem.runtime.control;

/** Another business of the control thread, which it attends to between changes of the job. */
public interface Department extends Estate {
  /** Reads a letter, now or at the next {@link #advance}. */
  void take(Letter letter);

  /** Does what is due, but as the chair starts on nothing new unless it may. */
  void advance(boolean mayBegin);

  /** Takes the place of {@link #advance} for a department that must sit out a change of the job. */
  default void standBy() {}

  /** Returns whether this PE leads something that must end before it leaves. */
  boolean isBusy();

  /** Returns whether this PE must go on answering until all have closed. */
  default boolean outlastsProgram() {
    return false;
  }

  /** Fails the requests that are still open. */
  default void close() {}
}
