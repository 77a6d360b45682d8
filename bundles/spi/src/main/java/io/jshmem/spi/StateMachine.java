package io.jshmem.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;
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

  /**
   * Copies the state in parts of about a megabyte at most, while entries go on being applied. The
   * later parts bring the earlier ones up to date.
   */
  @ProviderType
  interface Snapshot extends AutoCloseable {
    /** Returns the next part, or null if the copy was outrun by changes and must begin anew. */
    byte @Nullable [] nextPart();

    /**
     * Returns the index of the state that all parts add up to, or -1 while that is open. It becomes
     * the machine's index at the time of some call of {@link #nextPart}.
     */
    long index();

    /** Returns whether the last part was given. */
    boolean isComplete();

    @Override
    void close();
  }

  /** Builds a state from all parts of a {@link Snapshot}, beside the machine's own. */
  @ProviderType
  interface Restore extends AutoCloseable {
    void add(byte[] part);

    /** Replaces the machine's state, which must be an earlier one. */
    void finish();

    /** Drops the parts, unless it was finished. */
    @Override
    void close();
  }

  /** Returns the index of the last entry that was applied, or -1 before the first snapshot. */
  long index();

  /** Applies the next entry. Indexes rise, and may have gaps. An empty command does nothing. */
  void apply(long index, byte[] command);

  /**
   * Returns whether the last entry was one member's report on a step that waits for more. No other
   * member needs it before the entry that ends the step.
   */
  default boolean isCollectingReports() {
    return false;
  }

  Snapshot snapshot();

  Restore restore();

  /** Returns roughly the size of a snapshot, if that is large. */
  default long bytes() {
    return 0;
  }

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
