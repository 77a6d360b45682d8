package io.jshmem.bootstrap.hazelcast;

import io.jshmem.spi.Job;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a running PE's notice on the board, and never reads that. With no notice it has no thread,
 * and the board is disconnected. Thread-safe.
 */
final class NoticePoster implements AutoCloseable {
  /** A notice counts only once it is seen to change, so a PE that rejoins waits about so long. */
  private static final Duration RENEWAL = Duration.ofSeconds(1);

  private final Job job;
  private final Board board;
  private final Seal seal;
  private final String nonce = UUID.randomUUID().toString();
  private Map<String, String> notice = Map.of();
  private @Nullable Thread thread;
  private boolean mayPost;
  private long beat;

  NoticePoster(Job job, Board board, Seal seal) {
    this.job = job;
    this.board = board;
    this.seal = seal;
  }

  /** Takes the board over. */
  synchronized void start() {
    mayPost = true;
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

  /** Returns once the board is disconnected. */
  @Override
  public void close() {
    Thread ending;
    synchronized (this) {
      mayPost = false;
      ending = thread;
    }
    LockSupport.unpark(ending);
    while (ending != null && ending.isAlive()) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private void startIfNeeded() {
    if (thread == null && !due().isEmpty()) {
      thread = Thread.ofPlatform().daemon().name("jshmem-notice").start(this::keepPosted);
    }
  }

  private synchronized Map<String, String> due() {
    return mayPost ? notice : Map.of();
  }

  private void keepPosted() {
    try (board) {
      for (Map<String, String> next = due(); !next.isEmpty(); next = due()) {
        post(next);
        // Asked again, as the board's own waits may have used up a wake-up.
        if (next.equals(due())) {
          LockSupport.parkNanos(RENEWAL.toNanos());
        }
      }
      if (board.isInReach()) {
        post(Map.of()); // A reader need not wait for the last to go stale.
      }
    } finally {
      synchronized (this) {
        thread = null;
      }
    }
    synchronized (this) {
      startIfNeeded(); // For a notice that came while the board was closing.
    }
  }

  private void post(Map<String, String> card) {
    String key = RollCall.key(job.pe(), nonce);
    Posting posting =
        new Posting(job.pe(), job.size(), nonce, ++beat, "", Posting.NOTICE, List.of(card), "");
    board.post(key, seal.close(key, posting.encode()));
  }
}
