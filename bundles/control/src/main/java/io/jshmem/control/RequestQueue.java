package io.jshmem.control;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Consensus;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Numbers this PE's commands, retries them until the state has applied them, and delivers the
 * replies.
 */
final class RequestQueue implements Proposer {
  private static final long FIRST_RETRY_NANOS = 300_000_000;
  private static final long LONGEST_RETRY_NANOS = 1_200_000_000;

  /** Large commands get longer, or their repeats would fill a slow link. */
  private static final long RETRY_NANOS_PER_BYTE = 2_000;

  /** Further commands wait, so that heartbeats are never far behind and no queue overflows. */
  private static final long WINDOW_BYTES = 1 << 20;

  private static final int WINDOW_COMMANDS = 512;

  private record Submission(Command command, @Nullable CompletableFuture<byte[]> reply) {
    /**
     * A vote never fails for lack of a majority: the others may still count it, and its caller must
     * not go on as if they had not.
     */
    boolean needsMajority() {
      return reply != null && !(command instanceof Command.Vote);
    }
  }

  private final Consensus consensus;
  private final Sessions sessions;
  private final Runnable wake;
  private final Queue<Submission> submissions = new ConcurrentLinkedQueue<>();
  private final NavigableMap<Long, Command> unapplied = new TreeMap<>();
  private final Map<Long, Submission> unanswered = new TreeMap<>();

  /**
   * The requests that were made without a majority. They fail only at the next tick, so that a
   * caller which retries cannot spin.
   */
  private final Queue<Submission> refused = new ArrayDeque<>();

  private volatile @Nullable Supplier<RuntimeException> closedBy;
  private long lastSequence;
  private long unappliedBytes;
  private boolean hasProgressed;
  private long leaderChanges;
  private long retryAt;
  private long retryNanos = FIRST_RETRY_NANOS;

  RequestQueue(Consensus consensus, Sessions sessions, Runnable wake) {
    this.consensus = consensus;
    this.sessions = sessions;
    this.wake = wake;
  }

  @Override
  public void submit(Command command) {
    add(new Submission(command, null));
    wake.run();
  }

  @Override
  public CompletableFuture<byte[]> request(Command command) {
    CompletableFuture<byte[]> reply = enqueue(command);
    wake.run();
    return reply;
  }

  CompletableFuture<byte[]> enqueue(Command command) {
    CompletableFuture<byte[]> reply = new CompletableFuture<>();
    add(new Submission(command, reply));
    return reply;
  }

  boolean hasUnapplied() {
    return !unapplied.isEmpty();
  }

  boolean hasSubmissions() {
    return !submissions.isEmpty() && !isWindowFull();
  }

  boolean isIdle() {
    return submissions.isEmpty() && unapplied.isEmpty();
  }

  /**
   * Proposes what is new, and repeats what may have been lost.
   *
   * @param isRefusing whether the log cannot take new requests at present
   */
  void send(MemberId self, long now, boolean isRefusing) {
    // One command of each batch is enough to say which replies have been received.
    boolean isFirst = true;
    boolean hasNewLeader = leaderChanges != consensus.leaderChanges();
    leaderChanges = consensus.leaderChanges();
    if (hasProgressed || unapplied.isEmpty()) {
      hasProgressed = false;
      retryNanos = FIRST_RETRY_NANOS;
      retryAt = now + retryNanos;
    }
    if (!unapplied.isEmpty()
        && (hasNewLeader || now - retryAt > unappliedBytes * RETRY_NANOS_PER_BYTE)) {
      retryNanos = hasNewLeader ? FIRST_RETRY_NANOS : Math.min(2 * retryNanos, LONGEST_RETRY_NANOS);
      retryAt = now + retryNanos;
      unapplied.forEach(
          (sequence, command) ->
              propose(self, sequence, command, sequence.equals(unapplied.firstKey())));
    }
    for (Submission next;
        (isRefusing || !isWindowFull()) && (next = submissions.poll()) != null; ) {
      if (isRefusing && next.needsMajority()) {
        refused.add(next);
        continue;
      }
      unapplied.put(++lastSequence, next.command);
      if (next.reply != null) {
        unanswered.put(lastSequence, next);
      }
      unappliedBytes += bytesOf(next.command);
      propose(self, lastSequence, next.command, isFirst);
      isFirst = false;
    }
  }

  /**
   * Drops the commands that the state has applied, and completes the requests that have replies.
   */
  void receive(int pe) {
    if (!unapplied.isEmpty() && unapplied.firstKey() <= sessions.lastSequence(pe)) {
      while (!unapplied.isEmpty() && unapplied.firstKey() <= sessions.lastSequence(pe)) {
        unappliedBytes -= bytesOf(unapplied.pollFirstEntry().getValue());
      }
      if (!submissions.isEmpty()) {
        wake.run();
      }
      hasProgressed = true;
    }
    sessions
        .replies(pe)
        .forEach(
            (sequence, reply) -> {
              Submission answered = unanswered.remove(sequence);
              if (answered != null) {
                requireNonNull(answered.reply).complete(reply);
              }
            });
  }

  /** Fails the requests that were never proposed, and so never take effect. */
  void failRefused(Supplier<RuntimeException> cause) {
    for (Submission next = refused.poll(); next != null; next = refused.poll()) {
      fail(next, cause);
    }
  }

  /** Fails the requests that were proposed while there seemed to be a majority. */
  void failUnanswered(Supplier<RuntimeException> cause) {
    List<Submission> failed =
        unanswered.values().stream().filter(Submission::needsMajority).toList();
    unanswered.values().removeIf(Submission::needsMajority);
    failed.forEach(submission -> fail(submission, cause));
  }

  /** Fails every request, now and from now on. */
  void close(Supplier<RuntimeException> cause) {
    if (closedBy == null) {
      closedBy = cause;
      unapplied.clear();
      unanswered.values().forEach(submission -> fail(submission, cause));
      unanswered.clear();
      failRefused(cause);
      failSubmissions();
    }
  }

  /** Proposes a command that may be lost, or applied twice. */
  void propose(MemberId self, Command command) {
    propose(self, 0, command, true);
  }

  private void propose(MemberId self, long sequence, Command command, boolean collects) {
    List<Long> collected = new ArrayList<>();
    if (collects) {
      for (Long replied : sessions.replies(self.pe()).keySet()) {
        if (!unanswered.containsKey(replied)) {
          collected.add(replied);
        }
      }
    }
    consensus.propose(new LogEntry(new RequestId(self, sequence), collected, command).encode());
  }

  private boolean isWindowFull() {
    return unappliedBytes >= WINDOW_BYTES || unapplied.size() >= WINDOW_COMMANDS;
  }

  private static int bytesOf(Command command) {
    return command instanceof Command.Update(byte[] bytes) ? bytes.length : 0;
  }

  private void add(Submission submission) {
    submissions.add(submission);
    failSubmissions();
  }

  private void failSubmissions() {
    Supplier<RuntimeException> cause = closedBy;
    if (cause != null) {
      for (Submission next = submissions.poll(); next != null; next = submissions.poll()) {
        fail(next, cause);
      }
    }
  }

  private static void fail(Submission submission, Supplier<RuntimeException> cause) {
    if (submission.reply != null) {
      submission.reply.completeExceptionally(cause.get());
    }
  }
}
