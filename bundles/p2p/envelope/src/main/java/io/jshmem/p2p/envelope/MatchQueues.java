package io.jshmem.p2p.envelope;

import io.jshmem.Messages;
import io.jshmem.spi.Group;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A PE's queues of posted receives and of unexpected messages, under MPI's rules: the oldest entry
 * that matches wins. Needs the lock, except for {@link #version}.
 */
final class MatchQueues implements Receive.PostedQueue {
  private static final int ANY = Messages.ANY_SOURCE;
  private static final int SHOWN_MISSES = 3;

  /** The total cost of the used envelopes that are kept, so that steady traffic allocates none. */
  private static final long MAX_SPARE_COST = 2 * MessageLimits.CREDIT_WINDOW;

  private final MatchTable<Receive> posted = new MatchTable<>();
  private final MatchTable<Envelope> unexpected = new MatchTable<>();
  private final Deque<Envelope> spares = new ArrayDeque<>();

  /** The contexts of the destroyed teams. They are numbered from 0, so a bit for each will do. */
  private final BitSet destroyed = new BitSet();

  private long spareCost;
  private long nextSequence;
  private int wildcards;
  private volatile long version;

  /** Records that a probe which found nothing might find something now. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // The lock is held.
  void notifyProbes() {
    version++;
  }

  long version() {
    return version;
  }

  int postedCount() {
    return posted.size();
  }

  List<Receive> posted() {
    return posted.items();
  }

  /** Returns whether a receive with exactly this key would take a message from this source. */
  boolean hasPosted(long key, int source) {
    return posted.first(key, source) != null || posted.first(key, ANY) != null;
  }

  void post(Receive receive) {
    receive.sequence = nextSequence++;
    wildcards += receive.isWildcard() ? 1 : 0;
    posted.add(receive.entry, receive.key, receive.from);
  }

  @Override
  public void unpost(Receive receive) {
    wildcards -= receive.isWildcard() ? 1 : 0;
    posted.remove(receive.entry);
  }

  /** Returns the oldest posted receive that matches a message. */
  @Nullable Receive firstPosted(long key, int source) {
    Receive first = posted.first(key, source);
    if (wildcards > 0) {
      first = earlier(first, posted.first(MatchKey.withAnyTag(key), source));
      first = earlier(first, posted.first(key, ANY));
      first = earlier(first, posted.first(MatchKey.withAnyTag(key), ANY));
    }
    return first;
  }

  /** Returns the oldest unexpected message that matches a receive, whoever sent it. */
  @Nullable Envelope firstUnexpected(long key, int from) {
    return unexpected.first(key, from);
  }

  @Override
  public String nearMisses(Group team, int from, long key) {
    int tag = MatchKey.tag(key);
    List<String> misses = new ArrayList<>();
    for (Envelope envelope : new LinkedHashSet<>(unexpected.items())) {
      boolean sameTeam = MatchKey.context(envelope.key) == MatchKey.context(key);
      boolean sameSource = from == ANY || envelope.source == from;
      boolean sameTag = tag == Messages.ANY_TAG || MatchKey.tag(envelope.key) == tag;
      if (sameTeam ? sameSource || sameTag : sameSource && sameTag) {
        int source = sameTeam ? team.worldPe(envelope.source) : envelope.source;
        misses.add(
            new MessageStatus(source, MatchKey.tag(envelope.key), envelope.bytes)
                + (sameTeam ? "" : " on another team"));
      }
    }
    return misses.isEmpty()
        ? ""
        : misses.stream()
            .limit(SHOWN_MISSES)
            .collect(
                Collectors.joining(
                    ", ",
                    " (here but unmatched: ",
                    misses.size() > SHOWN_MISSES
                        ? ", and " + (misses.size() - SHOWN_MISSES) + " more)"
                        : ")"));
  }

  /** Gives a receive that message, and returns false if there is none. */
  boolean matchUnexpected(Receive receive) {
    Envelope envelope = firstUnexpected(receive.key, receive.from);
    if (envelope == null) {
      return false;
    }
    removeUnexpected(envelope);
    envelope.origin.deliver(envelope, receive);
    return true;
  }

  @Nullable Envelope unexpectedById(long key, int source, long id) {
    for (var entry = unexpected.head(key, source); entry != null; entry = entry.next()) {
      if (!entry.item.eager && entry.item.id == id) {
        return entry.item;
      }
    }
    return null;
  }

  void addUnexpected(Envelope envelope) {
    unexpected.add(envelope.exact, envelope.key, envelope.source);
    unexpected.add(envelope.anyTag, MatchKey.withAnyTag(envelope.key), envelope.source);
    unexpected.add(envelope.anySource, envelope.key, ANY);
    unexpected.add(envelope.anyBoth, MatchKey.withAnyTag(envelope.key), ANY);
    notifyProbes();
  }

  void removeUnexpected(Envelope envelope) {
    unexpected.remove(envelope.exact);
    unexpected.remove(envelope.anyTag);
    unexpected.remove(envelope.anySource);
    unexpected.remove(envelope.anyBoth);
  }

  void markDestroyed(int context) {
    destroyed.set(context);
  }

  boolean isDestroyed(int context) {
    return destroyed.get(context);
  }

  /** Fails the posted receives of a destroyed team, and drops its unexpected messages. */
  void dropAll(Group team, int context) {
    for (Receive receive : posted()) {
      if (MatchKey.context(receive.key) == context) {
        receive.detach(Transfer.destroyedError(team));
      }
    }
    notifyProbes();
    long anyTag = MatchKey.of(context, Messages.ANY_TAG);
    for (Envelope envelope; (envelope = firstUnexpected(anyTag, ANY)) != null; ) {
      removeUnexpected(envelope);
      envelope.origin.drop(envelope);
    }
  }

  /** Returns an envelope with room for a payload. */
  Envelope newEnvelope(Envelope.Origin origin, long payloadBytes) {
    Envelope envelope = spares.pollLast();
    if (envelope == null) {
      envelope = new Envelope(origin);
    } else {
      spareCost -= MessageLimits.cost(envelope.payload.byteSize());
      envelope.origin = origin;
    }
    // A buffer that is much too large is replaced too, or a message would keep more than it costs.
    if (envelope.payload.byteSize() < payloadBytes
        || envelope.payload.byteSize() > 2 * payloadBytes + 64) {
      envelope.payload = MemorySegment.ofArray(new byte[(int) Math.max(payloadBytes, 64)]);
    }
    return envelope;
  }

  void recycle(Envelope envelope) {
    envelope.borrowed = null;
    if (spareCost < MAX_SPARE_COST) {
      spareCost += MessageLimits.cost(envelope.payload.byteSize());
      spares.addLast(envelope);
    }
  }

  private static @Nullable Receive earlier(@Nullable Receive one, @Nullable Receive other) {
    return one == null || (other != null && other.sequence < one.sequence) ? other : one;
  }
}
