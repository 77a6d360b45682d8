package io.jshmem.control.failure;

import io.jshmem.ShmemException;
import io.jshmem.control.Effects;
import io.jshmem.control.Member;
import io.jshmem.control.Proposer;
import java.util.List;

/**
 * How a PE detects the failures of its peers, and reacts to them. The default methods suit a job
 * that any death aborts, whose log never records one. Thread-safe, and only {@link #requireSilent}
 * blocks.
 */
public interface PeerWatch extends AutoCloseable {
  /** Starts to watch, once every PE has its routes. */
  default void start() {}

  /** Called once the PE is in the job, just before {@code Rendezvous.joined}. */
  default void open() {}

  /** Called by the control thread several times a second. */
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

  /**
   * Throws unless a member has ended or been silent for a while, so that an operator may evict it.
   */
  default void requireSilent(Member member) {
    throw new ShmemException(
        "this job ends when a PE fails, so none can be evicted; see job.on-failure");
  }

  /** Called when the program has closed, and the PE goes on serving its memory. */
  default void onClose(Proposer proposer) {}

  @Override
  default void close() {}
}
