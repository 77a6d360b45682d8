package io.jshmem.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.launcher.control.Notice;
import io.jshmem.launcher.embed.Folders;
import io.jshmem.launcher.output.LineBuffer;
import io.jshmem.launcher.output.Pump;
import io.jshmem.launcher.output.Sink;
import java.io.File;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Starts a job's processes, waits for its end, and leaves no process and no file behind. */
public final class Supervisor {
  /** How long a PE gets for its shutdown hooks before it is killed. */
  private static final Duration GRACE = Duration.ofMillis(700);

  /**
   * The status of a process that SIGPIPE ended, which is what a shell expects of {@code ... |
   * head}.
   */
  private static final int BROKEN_PIPE = 141;

  private final Launch launch;
  private final Program program;
  private final Verdict verdict;
  private final Sink out;
  private final Sink err;
  private final List<Process> processes = new CopyOnWriteArrayList<>();
  private final List<Thread> reapers = new ArrayList<>();
  private final List<Pump> pumps = new ArrayList<>();
  private final Set<Path> temporaries = ConcurrentHashMap.newKeySet();
  private final CountDownLatch cleanedUp = new CountDownLatch(1);
  private final CountDownLatch finished = new CountDownLatch(1);
  private volatile boolean signalled;

  public Supervisor(Launch launch) {
    this.launch = launch;
    this.program = new Program(launch.program(), launch.classPath());
    this.verdict = new Verdict(launch.threads(), launch.pes());
    this.out = new Sink(FileDescriptor.out, () -> verdict.decide(BROKEN_PIPE, ""));
    this.err = new Sink(FileDescriptor.err, () -> {});
  }

  /** Runs the job, and returns its exit status. */
  public int run() throws IOException, InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::onSignal, "jshmem-signal"));
    try {
      Verdict.Outcome outcome = supervise();
      for (Pump pump : pumps) {
        pump.drain();
      }
      Optional<IOException> lost = out.fault();
      if (lost.isPresent() && outcome.message().isEmpty()) {
        outcome = new Verdict.Outcome(1, "cannot write the output: " + lost.get().getMessage());
      }
      if (!outcome.message().isEmpty() && !signalled) {
        byte[] line = ("jshmem: " + outcome.message() + "\n").getBytes(UTF_8);
        err.write(this, line, line.length);
      }
      return outcome.status();
    } finally {
      cleanedUp.countDown();
      finished.countDown();
    }
  }

  private Verdict.Outcome supervise() throws IOException, InterruptedException {
    Path folder = Folders.createPrivate();
    temporaries.add(folder);
    try (ControlServer control = new ControlServer(folder, launch.pes(), this::heard)) {
      Path classes = Files.createDirectory(folder.resolve("classes"));

      // Before compiling: the JVMs start meanwhile, and clean up should this process be killed.
      for (int pe = 0; pe < (launch.threads() ? 1 : launch.pes()) && !signalled; pe++) {
        start(pe, launch.command(folder, pe, program.classPath(classes)), control);
      }
      control.go(program.prepare(classes, Launch.ownClassPath()));
      return verdict.await();
    } finally {
      stopProcesses();
      temporaries.forEach(Folders::delete);
      cleanedUp.countDown();
    }
  }

  private void start(int pe, List<String> command, ControlServer control) throws IOException {
    Process process =
        new ProcessBuilder(command)
            .redirectInput(
                pe == 0
                    ? ProcessBuilder.Redirect.INHERIT
                    : ProcessBuilder.Redirect.from(new File("/dev/null")))
            .start();
    processes.add(process);
    String tag = launch.tagOutput() && !launch.threads() ? LineBuffer.tag(pe) : "";
    pumps.add(new Pump(process.getInputStream(), new LineBuffer(out, tag)));
    pumps.add(new Pump(process.getErrorStream(), new LineBuffer(err, tag)));
    reapers.add(
        Thread.ofPlatform().name("jshmem-reaper").daemon().start(() -> reap(pe, process, control)));
  }

  private void reap(int pe, Process process, ControlServer control) {
    try {
      int status = process.waitFor();
      control.drain(pe);
      verdict.processEnded(pe, status);
    } catch (InterruptedException e) {
      throw new AssertionError("nobody interrupts a reaper", e);
    }
  }

  private void heard(Notice notice) {
    if (notice.kind() == Notice.Kind.TEMPORARY) {
      temporaries.add(Path.of(notice.text()));
    }
    verdict.heard(notice);
  }

  /**
   * Through their handles, because {@link Process#destroy} would also drop the output still in the
   * pipes.
   */
  private void stopProcesses() throws InterruptedException {
    if (processes.stream().anyMatch(Process::isAlive)) {
      List<ProcessHandle> family = ProcessHandle.current().descendants().toList();
      family.forEach(ProcessHandle::destroy);
      long deadline = System.nanoTime() + GRACE.toNanos();
      for (Process process : processes) {
        process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      }
      family.forEach(ProcessHandle::destroyForcibly);
    }
    for (Thread reaper : reapers) {
      reaper.join();
    }
  }

  /**
   * Holds the JVM until the main thread has cleaned up, and a moment longer for the last output.
   */
  private void onSignal() {
    signalled = true;
    verdict.decide(1, "");
    try {
      if (cleanedUp.await(10, TimeUnit.SECONDS)) {
        var _ = finished.await(1, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
