package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Region;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that this PE serves, one in each slot. The memory of a {@link SessionState} is
 * reused only when the source starts a later session in the same slot, because until then the
 * source may still seal it. Guarded by the reactor's lock.
 */
final class SessionTable {
  private final Region region;
  private final Map<SessionSlot, ServerSession> sessions = new HashMap<>();
  private final Queue<Long> freeStateOffsets = new ArrayDeque<>();

  SessionTable(Region region) {
    this.region = region;
  }

  /** Returns the session that a hello names, or null if that session has ended. */
  @Nullable ServerSession admit(TcpHandshake.Hello hello) {
    if (refuses(hello.slot())) {
      return null;
    }
    ServerSession last = sessions.get(hello.slot());
    if (last != null && hello.session() <= last.number()) {
      return hello.session() < last.number() || last.state().isSealed() ? null : last;
    }
    if (last != null) {
      last.attach(null);
    }
    long stateOffset = last != null ? last.state().offset() : allocateState();
    ServerSession session = new ServerSession(region, hello.session(), stateOffset);
    sessions.put(hello.slot(), session);
    return session;
  }

  @Nullable ServerSession find(SessionSlot slot, long number) {
    ServerSession session = sessions.get(slot);
    return session != null && session.number() == number ? session : null;
  }

  boolean refuses(SessionSlot slot) {
    return region.refuses(slot.source(), slot.incarnation());
  }

  /** Ends the sessions of PEs that were declared dead, and discards their unapplied frames. */
  void endRefused() {
    for (SessionSlot slot : sessions.keySet().stream().filter(this::refuses).toList()) {
      ServerSession ended = requireNonNull(sessions.remove(slot));
      ended.attach(null);
      freeStateOffsets.add(ended.state().offset());
    }
  }

  private long allocateState() {
    return freeStateOffsets.isEmpty()
        ? region.reserve(SessionState.BYTES)
        : freeStateOffsets.remove();
  }
}
