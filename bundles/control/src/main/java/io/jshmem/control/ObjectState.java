package io.jshmem.control;

import io.jshmem.spi.StateMachine;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The replicated objects' part of the state machine. It is as pure as an {@link Extension}, but its
 * contents may be too large to copy at once.
 */
public interface ObjectState {
  /** Copies the contents in parts, while they go on changing. */
  interface Copy extends AutoCloseable {
    /** Returns the next part, or null if too many changes have piled up or a snapshot has come. */
    byte @Nullable [] nextPart();

    /** Returns whether the parts so far add up to the present contents. */
    boolean isCurrent();

    @Override
    void close();
  }

  /** Applies a living member's command, once, and returns the reply if it has one. */
  byte @Nullable [] apply(MemberId sender, byte[] command, MemberTable members);

  /** Called when a member's status, its vote or the host that it represents has changed. */
  void onMembersChanged(MemberTable members);

  /** Returns roughly the size of the contents. */
  long bytes();

  Copy copy();

  /** Begins to replace the contents by the parts of a copy. */
  StateMachine.Restore restore();

  /** Writes what is not part of the contents. */
  void write(Encoder out);

  void read(Decoder in);
}
