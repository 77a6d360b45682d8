package io.jshmem.spi;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The job's replicated state, a pure function of the log's entries. The runtime implements it. Call
 * it only from within a call to {@link Consensus}.
 */
@ProviderType
public interface StateMachine {
  /**
   * One incarnation of a PE.
   *
   * @param address its {@link Consensus#address}
   * @param isVoter whether it is one of the up to five members that vote
   */
  record Member(int pe, int incarnation, String address, boolean isVoter) {}

  /** Returns the index of the last entry that was applied, or -1 before the first snapshot. */
  long index();

  /** Applies the next entry. Indexes rise, and may have gaps. An empty command does nothing. */
  void apply(long index, byte[] command);

  /** Returns the whole state, with its index. */
  byte[] snapshot();

  /** Replaces the state by a later snapshot. */
  void restore(byte[] snapshot);

  /** Returns the members by their PE. It is the same list object until an entry changes them. */
  List<Member> members();

  /** Returns the addresses of expelled PEs, which may not know yet that they are. */
  default List<String> expelled() {
    return List.of();
  }

  /**
   * Returns the command that removes a member which was {@linkplain Consensus#confirmDead lost}.
   */
  byte[] removal(Member member);
}
