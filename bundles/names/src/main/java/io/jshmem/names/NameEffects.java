package io.jshmem.names;

import io.jshmem.HeapExhaustedException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The PE around a {@link NameDriver}. No method blocks: one that returns a future does its work
 * elsewhere, and may be called from the thread that has completed an earlier one. The futures may
 * complete in any order. One fails with a {@link HeapExhaustedException} for a full folder, and
 * with an {@link IllegalStateException} for an object in use.
 */
public interface NameEffects {
  /** Asks for an early {@link NameDriver#follow}, from any thread. */
  void wake();

  /** Returns whether this PE can write to another's named part without that PE's help. */
  boolean hasMapped(int pe);

  /** Learns the home of a lock, before the lock is shown and whenever it may have moved. */
  void setHome(long serial, Home home);

  /**
   * Writes each change to the journal, if there is one, and then shows it to the program. After a
   * failure the driver gives the changes again, of which those that were written must be skipped.
   */
  CompletableFuture<?> apply(Changes changes);

  /** Fails if the journal could not take a record of an object now. */
  CompletableFuture<?> tryJournal(Entry entry);

  /** Brings the journal to the disk. */
  CompletableFuture<?> forceJournal();

  /** Zeroes the range of an object that has no serial yet, on this PE or others that are mapped. */
  CompletableFuture<?> zero(Entry entry, List<Integer> pes);

  /** Gives this PE's pages in a range back, whose contents are then arbitrary. */
  CompletableFuture<?> discard(Entry entry);

  /** Keeps the program from an object until {@link #settle}, and completes this PE's puts. */
  CompletableFuture<?> retire(Entry entry);

  /** Makes an object throw for good, or lets it work again. It need not have been retired. */
  CompletableFuture<?> settle(Entry entry, boolean isRemoved);

  /** Zeroes this PE's lost part of an array, and notes that durably in the journal. */
  CompletableFuture<?> reset(Entry array);

  /** Brings this PE's contents and journal to the disk. */
  CompletableFuture<?> force();

  /** Learns that every member has forced its files, or that one could not. */
  CompletableFuture<?> afterForce();
}
