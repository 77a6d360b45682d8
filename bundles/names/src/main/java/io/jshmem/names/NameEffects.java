package io.jshmem.names;

import io.jshmem.HeapExhaustedException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * What a {@link NameDriver} needs from its PE. No method blocks: one that returns a future does its
 * work on another thread, and may be called from the thread that has completed an earlier future.
 * The futures may complete in any order. One fails with a {@link HeapExhaustedException} if a
 * folder is full, and with an {@link IllegalStateException} if an object is in use.
 */
public interface NameEffects {
  /** Asks for an early {@link NameDriver#follow}, from any thread. */
  void wake();

  /** Returns whether this PE can write to another's named part without that PE's help. */
  boolean hasMapped(int pe);

  /**
   * Sets the home of a lock. Called before the lock becomes visible, and whenever it may have
   * moved.
   */
  void setHome(long serial, Home home);

  /**
   * Writes each change to the journal, if there is one, and then makes it visible to the program.
   * After a failure the driver passes the same changes again, and those already written must be
   * skipped.
   */
  CompletableFuture<?> apply(Changes changes);

  /** Fails if the journal could not take a record of an object now. */
  CompletableFuture<?> tryJournal(Entry entry);

  /** Forces the journal to the disk. */
  CompletableFuture<?> forceJournal();

  /** Zeroes the range of an object that has no serial yet, on this PE or others that are mapped. */
  CompletableFuture<?> zero(Entry entry, List<Integer> pes);

  /** Releases this PE's pages in a range, whose contents are then arbitrary. */
  CompletableFuture<?> discard(Entry entry);

  /**
   * Blocks the program's access to an object until {@link #finishRemoval}, and completes this PE's
   * puts.
   */
  CompletableFuture<?> retire(Entry entry);

  /**
   * Makes a removed object throw for good, or makes it usable again. It need not have been retired.
   */
  CompletableFuture<?> finishRemoval(Entry entry, boolean isRemoved);

  /** Zeroes this PE's lost part of an array, and notes that durably in the journal. */
  CompletableFuture<?> reset(Entry array);

  /** Forces this PE's data and journal to the disk. */
  CompletableFuture<?> force();

  /** Called once every member has forced its files, or one has failed to. */
  CompletableFuture<?> afterForce();
}
