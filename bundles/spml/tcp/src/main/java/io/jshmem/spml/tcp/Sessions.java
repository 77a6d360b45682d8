package io.jshmem.spml.tcp;

import io.jshmem.spi.Region;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The sessions that one source has with this PE. A ledger is reused only when the source has said
 * that its session is over, since until then it may come to seal it. Under the reactor's lock.
 */
final class Sessions {
  private final Region region;
  private final String note;
  private final NavigableMap<Long, Session> live = new TreeMap<>();

  /** The last session of each ledger, by its offset. A note keeps it for the next transport. */
  private final Map<Long, Long> ledgers = new TreeMap<>();

  private long floor;

  Sessions(Region region, int source) {
    this.region = region;
    this.note = "tcp.ledgers." + source;
    for (String entry : region.notes().getOrDefault(note, "").split(" ", -1)) {
      int colon = entry.indexOf(':');
      if (colon > 0) {
        ledgers.put(
            Long.parseLong(entry.substring(0, colon)), Long.parseLong(entry.substring(colon + 1)));
      }
    }
  }

  /** Returns the session that a hello names, or null if that is over. */
  @Nullable Session admit(Handshake.Hello hello) {
    floor = Math.max(floor, hello.floor());
    while (!live.isEmpty() && live.firstKey() < floor) {
      live.pollFirstEntry().getValue().attach(null);
    }
    long number = hello.session();
    Session session = live.get(number);
    if (session != null) {
      return session.ledger().isSealed() ? null : session;
    }
    if (number < floor || ledgers.containsValue(number)) {
      return null;
    }
    session = new Session(region, takeLedger(number));
    live.put(number, session);
    return session;
  }

  private long takeLedger(long session) {
    long offset =
        ledgers.entrySet().stream()
            .filter(ledger -> ledger.getValue() < floor)
            .map(Map.Entry::getKey)
            .findFirst()
            .orElseGet(() -> region.reserve(Ledger.BYTES));
    ledgers.put(offset, session);
    StringJoiner text = new StringJoiner(" ");
    ledgers.forEach((place, number) -> text.add(place + ":" + number));
    region.notes().put(note, text.toString());
    return offset;
  }
}
