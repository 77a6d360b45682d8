package io.jshmem.spi;

import io.jshmem.ShmemException;
import org.osgi.annotation.versioning.ProviderType;

/** A team's members and their working memory. The runtime implements it. Thread-safe. */
@ProviderType
public interface Group {
  Pe pe();

  /** Returns the number of members. */
  int size();

  /** Returns which member this PE is. */
  int rank();

  /** Returns a member's number in the world. */
  int worldPe(int member);

  /**
   * Returns a number that is the same for the members of one host, and nearly always differs for
   * others. Every member gets the same answers.
   */
  int host(int member);

  /** Returns the offset of a member's own working memory, which is zeroed and aligned to 128. */
  long offset(int member);

  /** Returns how much more working memory each member has than the component has asked for. */
  default long spareBytes() {
    return 0;
  }

  /** Returns a number that none of the member's other teams has, or has had. */
  int context(int member);

  /** Returns the team's name for messages, such as "the world team". */
  String name();

  /**
   * Throws a {@link io.jshmem.PeerFailedException} if a member has failed since the team was
   * formed.
   */
  void requireIntact();

  /** Returns a call in words, such as "barrier on the world team". */
  String describe(long call);

  /** Returns the error for two members that made different calls, or gave different counts. */
  ShmemException mismatch(
      int member, long call, long count, int other, long otherCall, long otherCount);
}
