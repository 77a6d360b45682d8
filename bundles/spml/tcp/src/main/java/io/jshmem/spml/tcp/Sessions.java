package io.jshmem.spml.tcp;

import io.jshmem.spi.Region;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that this PE serves, one in each lane. A lane's ledger is reused when its source
 * starts a later session there, since until then it may come to seal it. Under the reactor's lock.
 */
final class Sessions {
  private final Region region;
  private final Map<Lane, Session> sessions = new HashMap<>();

  Sessions(Region region) {
    this.region = region;
  }

  /** Returns the session that a hello names, or null if that is over. */
  @Nullable Session admit(Handshake.Hello hello) {
    Session last = sessions.get(hello.lane());
    if (last != null && hello.session() <= last.number()) {
      return hello.session() < last.number() || last.ledger().isSealed() ? null : last;
    }
    if (last != null) {
      last.attach(null);
    }
    long ledger = last != null ? last.ledger().offset() : region.reserve(Ledger.BYTES);
    Session session = new Session(region, hello.session(), ledger);
    sessions.put(hello.lane(), session);
    return session;
  }
}
