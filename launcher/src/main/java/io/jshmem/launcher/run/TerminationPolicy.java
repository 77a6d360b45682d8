package io.jshmem.launcher.run;

import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Decides from the processes' messages when a job is over, with which status, and why. Normally the
 * first failure ends the job. A fault-tolerant job runs until every PE has ended. Thread-safe.
 */
final class TerminationPolicy {
  /** How the job ended; the message is empty if there is nothing to say. */
  record Outcome(int status, String message) {}

  /** After a PE reports that a peer is gone, how long that peer has to report the real cause. */
  private static final Duration WAIT_FOR_CAUSE = Duration.ofMillis(600);

  private static final int SIGNALLED = 128;

  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private final boolean threads;
  private final int first;
  private final int[] joins;
  private final BitSet ended = new BitSet();
  private final BitSet failedThroughPeer = new BitSet();
  private final BitSet reported = new BitSet();
  private final Map<Integer, String> limits = new HashMap<>();
  private final Map<Integer, String> waits = new TreeMap<>();
  private boolean isFaultTolerant;
  private boolean anySucceeded;
  private Outcome fallback = new Outcome(0, "");

  /** Watches a range of PEs, which under another launcher is only part of the job. */
  TerminationPolicy(boolean threads, int first, int pes) {
    this.threads = threads;
    this.first = first;
    joins = new int[first + pes];
  }

  CompletableFuture<Outcome> outcome() {
    return outcome;
  }

  /** Returns what the PEs waited for when they were ended, or nothing if none waited. */
  synchronized String waits() {
    return waits.values().stream().anyMatch(lines -> lines.contains(" waits for "))
        ? "when the job was stopped:\n  " + String.join("\n  ", waits.values())
        : "";
  }

  /** Ends the job, unless it is over. */
  void decide(int status, String message) {
    outcome.complete(new Outcome(status, message));
  }

  /** Handles a message. Failures that do not end the job go to the consumer, once for each PE. */
  synchronized void onMessage(LauncherMessage message, Consumer<String> failures) {
    if (message.kind() == Kind.LIMITS && !message.text().isEmpty()) {
      limits.put(message.number(), "; " + message.text());
    }
    if (message.kind() == Kind.WAITS) {
      waits.merge(message.number(), message.text(), (lines, line) -> lines + "\n  " + line);
    } else if (message.kind() == Kind.DEADLOCK) {
      decide(1, message.text());
    } else if (!isFaultTolerant) {
      abortAtFailure(message);
    } else if (!outcome.isDone()) {
      continueAtFailure(message, failures);
    }
  }

  private void continueAtFailure(LauncherMessage message, Consumer<String> failures) {
    int pe = message.number();
    switch (message.kind()) {
      case FAILED, PEER_FAILED -> reportOnce(pe, message.text(), failures);
      case HOST_LOST -> recordEnd(pe, 1, message.text(), failures);
      case PROCESS_ENDED -> {
        int status = Integer.parseInt(message.text());
        recordEnd(pe, status, describeEnd("PE " + pe, pe, status), failures);
      }
      case GLOBAL_EXIT -> decide(message.number(), "");
      default -> {}
    }
  }

  private void abortAtFailure(LauncherMessage message) {
    switch (message.kind()) {
      case JOINING -> {
        joins[message.number()]++;
        failIfInitWasSkipped();
      }
      case THREAD_ENDED -> peEnded(message.number(), Integer.parseInt(message.text()) & 0xff);
      case PROCESS_ENDED -> processEnded(message.number(), Integer.parseInt(message.text()));
      case GLOBAL_EXIT -> decide(message.number(), "");
      case FAILED, HOST_LOST -> decide(1, message.text());
      // Threads fail together, with their process.
      case FAULT_TOLERANT -> isFaultTolerant = !threads;
      case PEER_FAILED -> {
        if (failedThroughPeer.isEmpty()) {
          fallback = new Outcome(1, message.text());
          outcome.completeOnTimeout(fallback, WAIT_FOR_CAUSE.toMillis(), TimeUnit.MILLISECONDS);
        }
        failedThroughPeer.set(message.number());
      }
      default -> {}
    }
  }

  /** A fault-tolerant job has failed only if no PE has succeeded. */
  private void recordEnd(int pe, int status, String message, Consumer<String> failures) {
    ended.set(pe);
    anySucceeded |= status == 0;
    if (status != 0) {
      reportOnce(pe, message, failures);
      fallback = fallback.status == 0 ? new Outcome(status, "") : fallback;
    }
    if (ended.cardinality() == joins.length - first) {
      decide(anySucceeded ? 0 : fallback.status, "");
    }
  }

  private void reportOnce(int pe, String message, Consumer<String> failures) {
    if (!reported.get(pe)) {
      reported.set(pe);
      failures.accept(message);
    }
  }

  private void processEnded(int process, int status) {
    if (!threads) {
      peEnded(process, status);
    } else if (status != 0 && failedThroughPeer.isEmpty()) {
      decide(status, describeEnd("the PEs' process", process, status));
    }
    if (threads || ended.cardinality() == joins.length - first) {
      outcome.complete(fallback);
    }
  }

  private void peEnded(int pe, int status) {
    ended.set(pe);
    if (status != 0 && !failedThroughPeer.get(pe)) {
      decide(status, describeEnd("PE " + pe, pe, status));
    } else if (failedThroughPeer.isEmpty()) {
      failIfInitWasSkipped();
    }
  }

  private String describeEnd(String who, int process, int status) {
    String signal =
        switch (status - SIGNALLED) {
          case 1 -> " (SIGHUP)";
          case 2 -> " (SIGINT)";
          case 6 -> " (SIGABRT, as when a JVM crashes)";
          case 7 -> " (SIGBUS)";
          case 9 -> " (SIGKILL, as when memory runs out)";
          case 11 -> " (SIGSEGV)";
          case 15 -> " (SIGTERM)";
          default -> "";
        };
    return who + " ended with status " + status + signal + limits.getOrDefault(process, "");
  }

  private void failIfInitWasSkipped() {
    int most = Arrays.stream(joins).max().orElseThrow();
    for (int pe = ended.nextSetBit(0); pe >= 0; pe = ended.nextSetBit(pe + 1)) {
      if (joins[pe] < most) {
        decide(1, "PE " + pe + " ended without calling Shmem.init(), where the others wait for it");
      }
    }
  }
}
