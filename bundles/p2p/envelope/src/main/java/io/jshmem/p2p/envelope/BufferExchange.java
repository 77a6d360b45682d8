package io.jshmem.p2p.envelope;

import io.jshmem.spi.Job;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Where senders in the same JVM leave their buffers for one PE, so that a large message is copied
 * only once. A sender finds it by the token in that PE's ring. Thread-safe and lock-free, except
 * that {@link #nextSendId} needs the lock.
 */
final class BufferExchange {
  /** The exchanges of one JVM, by token. */
  static final class Registry {
    /** Weak, because a PE that was declared dead, or that failed to start, never closes. */
    private final Map<Long, WeakReference<BufferExchange>> open = new ConcurrentHashMap<>();

    BufferExchange open(Job job) {
      BufferExchange exchange = new BufferExchange(this, job);
      open.values().removeIf(other -> other.get() == null);
      open.put(exchange.token, new WeakReference<>(exchange));
      return exchange;
    }
  }

  /** Never 0, which stands for a peer whose token cannot be read. */
  final long token = ThreadLocalRandom.current().nextLong() | 1;

  private final Registry registry;
  private final int me;
  private final int pes;
  private final Map<Long, BorrowedBuffer> bySendId = new ConcurrentSkipListMap<>();
  private long sends;

  private BufferExchange(Registry registry, Job job) {
    this.registry = registry;
    this.me = job.pe();
    this.pes = job.size();
  }

  /** Returns the exchange of a peer, if that peer is in this JVM. */
  @Nullable BufferExchange find(long peerToken) {
    WeakReference<BufferExchange> peer = registry.open.get(peerToken);
    return peer == null ? null : peer.get();
  }

  /** Returns an id that no other PE's send has, because all senders share a receiver's exchange. */
  long nextSendId() {
    return ++sends * pes + me;
  }

  void put(long sendId, BorrowedBuffer buffer) {
    bySendId.put(sendId, buffer);
  }

  @Nullable BorrowedBuffer take(long sendId) {
    return bySendId.remove(sendId);
  }

  void close() {
    registry.open.remove(token);
  }
}
