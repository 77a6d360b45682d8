package io.jshmem.bootstrap.hazelcast;

import io.jshmem.spi.Job;
import io.jshmem.spi.support.ServiceThreads;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a running PE's notice in the map, and never reads the map. While there is no notice it has
 * no thread, and the map is disconnected. Thread-safe.
 */
final class NoticeRefresher implements AutoCloseable {
  /** A notice counts only once it is seen to change, so a PE that rejoins waits about this long. */
  private static final Duration RENEWAL = Duration.ofSeconds(1);

  private final Job job;
  private final SharedMap map;
  private final EntryCipher cipher;
  private final String nonce = UUID.randomUUID().toString();
  private Map<String, String> notice = Map.of();
  private @Nullable Thread thread;
  private boolean mayPublish;
  private long sequence;

  NoticeRefresher(Job job, SharedMap map, EntryCipher cipher) {
    this.job = job;
    this.map = map;
    this.cipher = cipher;
  }

  /** Takes the map over. */
  synchronized void start() {
    mayPublish = true;
    startIfNeeded();
  }

  /** Replaces the notice, or with an empty one withdraws it. Does not block. */
  synchronized void announce(Map<String, String> next) {
    if (!next.equals(notice)) {
      notice = Map.copyOf(next);
      LockSupport.unpark(thread);
      startIfNeeded();
    }
  }

  /** Returns once the map is disconnected. */
  @Override
  public void close() {
    Thread ending;
    synchronized (this) {
      mayPublish = false;
      ending = thread;
    }
    if (ending != null) {
      LockSupport.unpark(ending);
      ServiceThreads.join(ending);
    }
  }

  private void startIfNeeded() {
    if (thread == null && !due().isEmpty()) {
      thread = Thread.ofPlatform().daemon().name("jshmem-notice").start(this::keepPublishing);
    }
  }

  private synchronized Map<String, String> due() {
    return mayPublish ? notice : Map.of();
  }

  private void keepPublishing() {
    try (map) {
      for (Map<String, String> next = due(); !next.isEmpty(); next = due()) {
        publish(next);
        // Check again, because a wait inside the map may have consumed the unpark.
        if (next.equals(due())) {
          LockSupport.parkNanos(RENEWAL.toNanos());
        }
      }
      if (map.isConnected()) {
        publish(Map.of()); // A reader need not wait for the last to go stale.
      }
    } finally {
      synchronized (this) {
        thread = null;
      }
    }
    synchronized (this) {
      startIfNeeded(); // For a notice that came while the map was closing.
    }
  }

  private void publish(Map<String, String> info) {
    String key = PeerTracker.key(job.pe(), nonce);
    JoinState state =
        new JoinState(job.pe(), job.size(), nonce, ++sequence, "", JoinState.NOTICE, info, "");
    map.put(key, cipher.encrypt(key, state.encode()));
    if (!info.isEmpty() && map.isConnected()) {
      // A PE that starts polls only the summary. Anything else that changes there makes it read on.
      map.put(JoinSummary.KEY, key + " " + sequence);
    }
  }
}
