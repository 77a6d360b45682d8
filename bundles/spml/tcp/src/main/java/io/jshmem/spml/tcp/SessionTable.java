package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Region;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that this PE serves, one in each lane. A lane's ledger is reused when its source
 * starts a later session there, since until then it may come to seal it. Under the reactor's lock.
 */
final class SessionTable {
  private final Region region;
  private final Map<SessionSlot, ServerSession> sessions = new HashMap<>();
  private final Queue<Long> spareLedgers = new ArrayDeque<>();

  SessionTable(Region region) {
    this.region = region;
  }

  /** Returns the session that a hello names, or null if that is over. */
  @Nullable ServerSession admit(TcpHandshake.Hello hello) {
    if (refuses(hello.lane())) {
      return null;
    }
    ServerSession last = sessions.get(hello.lane());
    if (last != null && hello.session() <= last.number()) {
      return hello.session() < last.number() || last.ledger().isSealed() ? null : last;
    }
    if (last != null) {
      last.attach(null);
    }
    long ledger = last != null ? last.ledger().offset() : freeLedger();
    ServerSession session = new ServerSession(region, hello.session(), ledger);
    sessions.put(hello.lane(), session);
    return session;
  }

  boolean refuses(SessionSlot lane) {
    return region.refuses(lane.source(), lane.incarnation());
  }

  /** Ends the sessions of the dead, with the frames that have arrived and were not applied. */
  void endRefused() {
    for (SessionSlot lane : sessions.keySet().stream().filter(this::refuses).toList()) {
      ServerSession ended = requireNonNull(sessions.remove(lane));
      ended.attach(null);
      spareLedgers.add(ended.ledger().offset());
    }
  }

  private long freeLedger() {
    return spareLedgers.isEmpty() ? region.reserve(SessionState.BYTES) : spareLedgers.remove();
  }
}
