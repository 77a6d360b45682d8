package io.jshmem.launcher.run;

import io.jshmem.launcher.control.Notice;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Decides from what the processes say and do when a job is over, with which status, and why.
 * Thread-safe.
 */
final class Verdict {
  /** How the job ended; the message is empty if there is nothing to say. */
  record Outcome(int status, String message) {}

  /** How long a PE that others miss gets to fail by itself, and so be named as the cause. */
  private static final Duration GRACE = Duration.ofMillis(600);

  private static final int SIGNALLED = 128;
  private static final Map<Integer, String> SIGNALS =
      Map.of(
          1,
          "SIGHUP",
          2,
          "SIGINT",
          6,
          "SIGABRT, as when a JVM crashes",
          7,
          "SIGBUS",
          9,
          "SIGKILL, as when memory runs out",
          11,
          "SIGSEGV",
          15,
          "SIGTERM");

  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private final boolean threads;
  private final int first;
  private final int[] joins;
  private final BitSet ended = new BitSet();
  private final BitSet bereft = new BitSet();
  private final BitSet mourned = new BitSet();
  private final Map<Integer, String> limits = new HashMap<>();
  private BiConsumer<Notice, Consumer<String>> policy = (notice, _) -> abortAtFailure(notice);
  private boolean anyEndedWell;
  private Outcome unlessBetter = new Outcome(0, "");

  /** Judges so many PEs from the first, which under another launcher are not the whole job. */
  Verdict(boolean threads, int first, int pes) {
    this.threads = threads;
    this.first = first;
    joins = new int[first + pes];
  }

  Outcome await() {
    return outcome.join();
  }

  /** Ends the job, unless it is over. */
  void decide(int status, String message) {
    outcome.complete(new Outcome(status, message));
  }

  /** Takes a notice, and passes on the failures that the job outlives. */
  synchronized void heard(Notice notice, Consumer<String> failures) {
    if (notice.kind() == Notice.Kind.LIMITED && !notice.text().isEmpty()) {
      limits.put(notice.number(), "; " + notice.text());
    }
    policy.accept(notice, failures);
  }

  private void continueAtFailure(Notice notice, Consumer<String> failures) {
    if (!outcome.isDone()) {
      switch (notice.kind()) {
        case FAILED, BEREFT -> mourn(notice.number(), notice.text(), failures);
        case LOST -> outlive(notice.number(), 1, notice.text(), failures);
        case REAPED -> {
          int status = Integer.parseInt(notice.text());
          outlive(
              notice.number(),
              status,
              ending("PE " + notice.number(), notice.number(), status),
              failures);
        }
        case EXIT -> decide(notice.number(), "");
        default -> {}
      }
    }
  }

  private void abortAtFailure(Notice notice) {
    switch (notice.kind()) {
      case JOINING -> {
        joins[notice.number()]++;
        requireNoneAwaitedInVain();
      }
      case ENDED -> peEnded(notice.number(), Integer.parseInt(notice.text()) & 0xff);
      case REAPED -> processEnded(notice.number(), Integer.parseInt(notice.text()));
      case EXIT -> decide(notice.number(), "");
      case FAILED, LOST -> decide(1, notice.text());
      // Threads fail together, with their process.
      case DISPENSABLE -> policy = threads ? policy : this::continueAtFailure;
      case BEREFT -> {
        if (bereft.isEmpty()) {
          unlessBetter = new Outcome(1, notice.text());
          outcome.completeOnTimeout(unlessBetter, GRACE.toMillis(), TimeUnit.MILLISECONDS);
        }
        bereft.set(notice.number());
      }
      case HELLO, GO, TEMPORARY, READING, AVAILABLE, LIMITED -> {}
    }
  }

  /** Such a job has failed only if no PE has ended well. */
  private void outlive(int pe, int status, String message, Consumer<String> failures) {
    ended.set(pe);
    anyEndedWell |= status == 0;
    if (status != 0) {
      mourn(pe, message, failures);
      unlessBetter = unlessBetter.status == 0 ? new Outcome(status, "") : unlessBetter;
    }
    if (ended.cardinality() == joins.length - first) {
      decide(anyEndedWell ? 0 : unlessBetter.status, "");
    }
  }

  private void mourn(int pe, String message, Consumer<String> failures) {
    if (!mourned.get(pe)) {
      mourned.set(pe);
      failures.accept(message);
    }
  }

  private void processEnded(int process, int status) {
    if (!threads) {
      peEnded(process, status);
    } else if (status != 0 && bereft.isEmpty()) {
      decide(status, ending("the PEs' process", process, status));
    }
    if (threads || ended.cardinality() == joins.length - first) {
      outcome.complete(unlessBetter);
    }
  }

  private void peEnded(int pe, int status) {
    ended.set(pe);
    if (status != 0 && !bereft.get(pe)) {
      decide(status, ending("PE " + pe, pe, status));
    } else if (bereft.isEmpty()) {
      requireNoneAwaitedInVain();
    }
  }

  private String ending(String who, int process, int status) {
    String signal = SIGNALS.get(status - SIGNALLED);
    return who
        + " ended with status "
        + status
        + (signal == null ? "" : " (" + signal + ")")
        + limits.getOrDefault(process, "");
  }

  private void requireNoneAwaitedInVain() {
    int most = Arrays.stream(joins).max().orElseThrow();
    ended.stream()
        .filter(process -> joins[process] < most)
        .findFirst()
        .ifPresent(
            process ->
                decide(
                    1,
                    "PE "
                        + process
                        + " ended without calling Shmem.init(), where the others wait for it"));
  }
}
