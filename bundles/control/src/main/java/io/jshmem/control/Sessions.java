package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Makes each member's commands take effect once and in order, however often they are proposed, like
 * Raft's client sessions. A reply stays until its member has collected it, so a snapshot loses
 * none.
 */
final class Sessions {
  private static final class Session {
    long lastSequence;
    final NavigableMap<Long, byte[]> replies = new TreeMap<>();
  }

  private final NavigableMap<Integer, Session> sessions = new TreeMap<>();

  /** Returns whether an entry is its sender's next, and counts it if so. */
  boolean accept(LogEntry entry) {
    Session session = of(entry.request().sender().pe());
    entry.collected().forEach(session.replies::remove);
    if (entry.request().sequence() == session.lastSequence + 1) {
      session.lastSequence++;
      return true;
    }
    return entry.request().sequence() == 0;
  }

  void reply(RequestId request, byte[] reply) {
    of(request.sender().pe()).replies.put(request.sequence(), reply);
  }

  long lastSequence(int pe) {
    Session session = sessions.get(pe);
    return session == null ? 0 : session.lastSequence;
  }

  Map<Long, byte[]> replies(int pe) {
    Session session = sessions.get(pe);
    return session == null ? Map.of() : session.replies;
  }

  void end(int pe) {
    sessions.remove(pe);
  }

  void write(Encoder out) {
    out.putAll(
        sessions.keySet(),
        pe ->
            out.putInt(pe)
                .putLong(lastSequence(pe))
                .putAll(
                    replies(pe).entrySet(),
                    reply -> out.putLong(reply.getKey()).putBytes(reply.getValue())));
  }

  void read(Decoder in) {
    sessions.clear();
    in.repeat(
        () -> {
          Session session = of(in.getInt());
          session.lastSequence = in.getLong();
          in.repeat(() -> session.replies.put(in.getLong(), in.getBytes()));
        });
  }

  private Session of(int pe) {
    return sessions.computeIfAbsent(pe, _ -> new Session());
  }
}
