package io.jshmem.control.failure;

import io.jshmem.ShmemException;
import io.jshmem.control.Effects;
import io.jshmem.control.Member;
import io.jshmem.control.Proposer;
import io.jshmem.control.driver.ControlThread;
import java.util.List;

/**
 * What a PE sees of its peers' failures, and does about them. The defaults are those of a job that
 * any death aborts, whose log never learns of one. Thread-safe, and only {@link #requireSilent}
 * blocks.
 */
public interface PeerWatch extends AutoCloseable {
  /** Starts to watch, once every PE has its routes. */
  default void start() {}

  /** Learns that the PE is in the job, and through with the rendezvous but for its last call. */
  default void open() {}

  /** Is called by the control thread about ten times a second. */
  default void poll() {}

  /** See {@link Effects#onMembers}. */
  default void onMembers(List<Member> members) {}

  /** See {@link Effects#hasEnded}. */
  default boolean hasEnded(Member member) {
    return false;
  }

  default Effects.Link link(Member member) {
    return Effects.Link.WORKING;
  }

  /** See {@link Effects#isFenced}. */
  default boolean isFenced(Member member) {
    return true;
  }

  /** Throws unless an operator may be right that a member is gone. */
  default void requireSilent(Member member) {
    throw new ShmemException(
        "this job ends when a PE fails, so none can be evicted; see job.on-failure");
  }

  /** Learns that the program has closed, though the PE goes on serving. */
  default void onClose(Proposer proposer) {}

  /** Puts this PE out of a job that goes on, and returns whether there was one. */
  default boolean resign(ControlThread log) {
    return false;
  }

  @Override
  default void close() {}
}
