package io.jshmem.spi;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * What the entries of the job's log are applied to: a pure function of them. Implemented by the
 * runtime, and not thread-safe: call it within {@link Consensus#poll} or another of that thread's
 * calls. Nothing here blocks or is collective.
 */
@ProviderType
public interface StateMachine {
  /**
   * One incarnation of a PE. Immutable, so thread-safe; nothing here blocks or is collective.
   *
   * @param address its {@link Consensus#address}
   * @param isVoter whether it is one of the at most five that make up majorities
   */
  record Member(int pe, int incarnation, String address, boolean isVoter) {}

  /** Returns the index of the last entry that was applied, or -1 before the first snapshot. */
  long index();

  /** Applies the next entry. Indexes rise, and may have gaps. An empty command does nothing. */
  void apply(long index, byte[] command);

  /** Returns the whole state, with its index. */
  byte[] snapshot();

  /** Takes the state of a PE that is further on. */
  void restore(byte[] snapshot);

  /** Returns the members by their PE. It is the same list object until an entry changes them. */
  List<Member> members();

  /** Returns the addresses of those that were put out of the job, and may not know it yet. */
  default List<String> expelled() {
    return List.of();
  }

  /** Returns the command that removes a member which was {@linkplain Consensus#vouchEnded lost}. */
  byte[] removal(Member member);
}
