package io.jshmem.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.launcher.limits.LimitDiagnosis;
import io.jshmem.launcher.output.OutputSink;
import java.io.FileDescriptor;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Starts a job's processes, waits for its end, and leaves no process and no file behind. */
public final class Supervisor {
  /**
   * The status of a process that SIGPIPE ended, which is what a shell expects of {@code ... |
   * head}.
   */
  private static final int BROKEN_PIPE = 141;

  /** The statuses of a JVM that SIGINT or SIGTERM has ended. */
  private static final Set<Integer> STOPPED = Set.of(130, 143);

  private static final String OWN_FAILURE = "the launcher failed: ";

  private final ProcessGroup group;
  private final TerminationPolicy policy;
  private final OutputSink out;
  private final OutputSink err;
  private final CountDownLatch cleanedUp = new CountDownLatch(1);
  private final CountDownLatch finished = new CountDownLatch(1);
  private volatile boolean signalled;

  /** Supervises a whole job on this host. */
  public Supervisor(LaunchSpec launch) {
    this(launch, HostAssignment.of(0, launch.pes(), launch.pes()));
  }

  /** Supervises some PEs of a job. */
  public Supervisor(LaunchSpec launch, HostAssignment assignment) {
    this(
        new LocalProcessGroup(launch, assignment),
        new TerminationPolicy(launch.threads(), assignment.first(), assignment.count()));
  }

  /** Supervises a whole job of processes, wherever the group starts them. */
  public Supervisor(ProcessGroup group, int pes) {
    this(group, new TerminationPolicy(false, 0, pes));
  }

  private Supervisor(ProcessGroup group, TerminationPolicy policy) {
    this.group = group;
    this.policy = policy;
    this.out = new OutputSink(FileDescriptor.out, () -> policy.decide(BROKEN_PIPE, ""));
    this.err = new OutputSink(FileDescriptor.err, () -> {});
  }

  /** Runs the job, and returns its exit status. */
  public int run() throws IOException, InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::onSignal, "jshmem-signal"));
    // If one of its threads died silently, the launcher could wait forever.
    Thread.setDefaultUncaughtExceptionHandler(
        (_, failure) -> policy.decide(1, OWN_FAILURE + failure));
    try {
      TerminationPolicy.Outcome outcome = supervise();
      group.drain();
      Optional<IOException> lost = out.fault();
      if (lost.isPresent() && outcome.message().isEmpty()) {
        outcome =
            new TerminationPolicy.Outcome(1, "cannot write the output: " + lost.get().getMessage());
      }
      // Diagnosed only now, because earlier there may have been no descriptor left to read the
      // limits.
      report(
          outcome.message().startsWith(OWN_FAILURE) || lost.isPresent()
              ? new LimitDiagnosis().explain(outcome.message())
              : outcome.message());
      if (signalled || STOPPED.contains(outcome.status())) {
        print(policy.waits());
      }
      return outcome.status();
    } finally {
      cleanedUp.countDown();
      finished.countDown();
    }
  }

  private TerminationPolicy.Outcome supervise() throws IOException, InterruptedException {
    try {
      group.start(message -> policy.onMessage(message, this::report), out, err);
      return policy.outcome().join();
    } finally {
      group.stop();
      cleanedUp.countDown();
    }
  }

  private void report(String message) {
    if (!signalled) {
      print(message);
    }
  }

  private void print(String message) {
    if (!message.isEmpty()) {
      byte[] line = ("jshmem: " + message + "\n").getBytes(UTF_8);
      err.write(this, line, line.length);
    }
  }

  /**
   * Holds the JVM until the main thread has cleaned up, and a moment longer for the last output.
   */
  private void onSignal() {
    signalled = true;
    group.cancel();
    policy.decide(1, "");
    try {
      if (cleanedUp.await(10, TimeUnit.SECONDS)) {
        var _ = finished.await(1, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
