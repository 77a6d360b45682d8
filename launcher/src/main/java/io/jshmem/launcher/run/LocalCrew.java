package io.jshmem.launcher.run;

import io.jshmem.launcher.control.Notice;
import io.jshmem.launcher.embed.Folders;
import io.jshmem.launcher.output.LineBuffer;
import io.jshmem.launcher.output.Pump;
import io.jshmem.launcher.output.Sink;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The processes of a job's PEs on this host, with their private folder. */
public final class LocalCrew implements Crew {
  /** How long a PE gets for its shutdown hooks before it is killed. */
  private static final Duration GRACE = Duration.ofMillis(700);

  private final Launch launch;
  private final Share share;
  private final Program program;
  private final List<Process> processes = new CopyOnWriteArrayList<>();
  private final List<Thread> reapers = new ArrayList<>();
  private final List<Pump> pumps = new ArrayList<>();
  private final Set<Path> temporaries = ConcurrentHashMap.newKeySet();
  private @Nullable ControlServer control;
  private volatile boolean cancelled;

  public LocalCrew(Launch launch, Share share) {
    this.launch = launch;
    this.share = share;
    this.program = new Program(launch.program(), launch.classPath());
  }

  @Override
  public void start(Consumer<Notice> listener, Sink out, Sink err) throws IOException {
    Path folder = Folders.createPrivate();
    temporaries.add(folder);
    ControlServer server =
        new ControlServer(
            folder,
            share.count(),
            notice -> {
              if (notice.kind() == Notice.Kind.TEMPORARY) {
                temporaries.add(Path.of(notice.text()));
              } else {
                listener.accept(notice);
              }
            });
    control = server;
    Path classes = Files.createDirectory(folder.resolve("classes"));

    // Before compiling: the JVMs start meanwhile, and clean up should this process be killed.
    for (int index = 0; index < (launch.threads() ? 1 : share.count()) && !cancelled; index++) {
      int pe = share.first() + index;
      Process process =
          spawn(pe, launch.command(folder, pe, share.neighbours(), program.classPath(classes)));
      String tag = launch.tagOutput() && !launch.threads() ? LineBuffer.tag(pe) : "";
      pumps.add(new Pump(process.getInputStream(), new LineBuffer(out, tag)));
      pumps.add(new Pump(process.getErrorStream(), new LineBuffer(err, tag)));
      reapers.add(
          Thread.ofPlatform()
              .name("jshmem-reaper")
              .daemon()
              .start(() -> reap(pe, process, server, listener)));
    }
    server.go(program.prepare(classes, Launch.ownClassPath()));
  }

  /** Returns the first PE's standard input, where the share asks for a pipe. */
  public OutputStream firstInput() {
    return processes.getFirst().getOutputStream();
  }

  @Override
  public void cancel() {
    cancelled = true;
  }

  @Override
  public void stop() throws IOException, InterruptedException {
    try (var _ = control) {
      stopProcesses();
    } finally {
      temporaries.forEach(Folders::delete);
    }
  }

  @Override
  public void drain() throws InterruptedException {
    for (Pump pump : pumps) {
      pump.drain();
    }
  }

  private Process spawn(int pe, List<String> command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectInput(
                pe == share.first()
                    ? share.firstInput()
                    : ProcessBuilder.Redirect.from(new File("/dev/null")));
    if (!share.environment().isEmpty()) {
      builder.environment().putAll(share.environment());
    }
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  private static void reap(
      int pe, Process process, ControlServer server, Consumer<Notice> listener) {
    try {
      int status = process.waitFor();
      server.drain(pe);
      listener.accept(new Notice(Notice.Kind.REAPED, pe, Integer.toString(status)));
    } catch (InterruptedException e) {
      throw new AssertionError("nobody interrupts a reaper", e);
    }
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
}
