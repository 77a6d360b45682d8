package io.jshmem.runtime.control;

/** Another business of the control thread, which it attends to between changes of the job. */
public interface Department {
  /** Keeps a letter for the next {@link #advance}. */
  void take(Letter letter);

  /** Does what is due. */
  void advance();

  /** Returns whether this PE leads something that must end before it leaves. */
  boolean isBusy();

  /** Returns whether this PE must go on answering until all have closed. */
  boolean outlastsProgram();

  /** Fails the requests that are still open. */
  void close();
}
