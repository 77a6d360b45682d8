package io.jshmem.control.driver;

import io.jshmem.NoMajorityException;
import io.jshmem.control.JobState;
import io.jshmem.control.Proposer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The job's log, for the parts of the runtime that keep their state in it. Thread-safe. */
public interface JobLog {
  Proposer proposer();

  /**
   * Has the control thread call a follower after each poll, and so several times a second. It may
   * read the state, and must not block.
   */
  void follow(Consumer<JobState> follower);

  /** Likewise, but it is also called as soon as the network's thread has applied updates. */
  void followUpdates(Consumer<JobState> follower);

  /** Reads the state on the control thread. The result fails if that has stopped. */
  <T> CompletableFuture<T> read(Function<JobState, T> reader);

  /**
   * Like a {@linkplain Proposer#request request}, but the calling thread does all that it can
   * itself. On one host the result is then done.
   */
  CompletableFuture<byte[]> update(byte[] command);

  /** Likewise for a {@linkplain ControlNode#readBarrier read barrier}. */
  CompletableFuture<?> readBarrier();

  /**
   * Runs a brief action on the calling thread, while no entry is applied. It throws once the log
   * has stopped.
   */
  <T extends @Nullable Object> T exclusively(Supplier<T> action);

  /** Returns whether a thread of the log receives its messages from a network. */
  boolean usesNetwork();

  /** Asks for an early poll. */
  void wake();

  /**
   * Returns at once while this PE may change what is shared. Otherwise it waits for that, or throws
   * a {@link NoMajorityException}.
   */
  void requireMajority();
}
