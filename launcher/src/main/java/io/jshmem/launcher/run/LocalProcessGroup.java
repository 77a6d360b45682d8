package io.jshmem.launcher.run;

import io.jshmem.launcher.embed.Folders;
import io.jshmem.launcher.limits.LimitDiagnosis;
import io.jshmem.launcher.output.LineBuffer;
import io.jshmem.launcher.output.OutputForwarder;
import io.jshmem.launcher.output.OutputSink;
import io.jshmem.launcher.protocol.FolderAlias;
import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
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
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The processes of a job's PEs on this host, with their private folder. */
public final class LocalProcessGroup implements ProcessGroup {
  /** How long a PE gets for its shutdown hooks before it is killed. */
  private static final Duration SHUTDOWN_GRACE = Duration.ofMillis(700);

  /** Kept open until the end, because stopping processes needs descriptors, which may run out. */
  private static final int SPARE_DESCRIPTORS = 3;

  /** With less heap than this for each PE, the launcher may be the largest process of a job. */
  private static final long SCARCE_HEAP_BYTES = 128 << 20;

  private final LaunchSpec launch;
  private final HostAssignment assignment;
  private final Program program;
  private final List<Process> processes = new CopyOnWriteArrayList<>();
  private final List<Thread> reapers = new ArrayList<>();
  private final List<OutputForwarder> forwarders = new ArrayList<>();
  private final Set<Path> temporaries = ConcurrentHashMap.newKeySet();
  private final List<Closeable> spareDescriptors = new ArrayList<>();
  private @Nullable FolderAlias folderAlias;
  private @Nullable ControlServer control;
  private volatile boolean cancelled;
  private volatile boolean stopping;

  public LocalProcessGroup(LaunchSpec launch, HostAssignment assignment) {
    this.launch = launch;
    this.assignment = assignment;
    this.program = new Program(launch.program(), Optional.ofNullable(launch.classPath()));
  }

  @Override
  public void start(Consumer<LauncherMessage> listener, OutputSink out, OutputSink err)
      throws IOException {
    Path folder = Folders.createPrivate();
    temporaries.add(folder);
    FolderAlias open = new FolderAlias(folder);
    folderAlias = open;
    while (spareDescriptors.size() < SPARE_DESCRIPTORS) {
      spareDescriptors.add(new FileInputStream("/dev/null"));
    }
    ControlServer server =
        new ControlServer(
            open.alias(),
            assignment.count(),
            message -> {
              if (message.kind() == Kind.TEMPORARY_FILE) {
                temporaries.add(Path.of(message.text()));
              } else {
                listener.accept(message);
              }
            });
    control = server;
    boolean fitsClassPath = !folder.toString().contains(File.pathSeparator);
    Path classes =
        Files.createDirectory((fitsClassPath ? folder : open.alias()).resolve("classes"));

    CompilerHints.writeTo(folder, launch, assignment.pesOnHost());
    String classPath = program.classPath(classes);
    List<String> modules = program.moduleOptions();
    String notice =
        modules.isEmpty() ? "" : "WARNING: Using incubator modules: " + Program.VECTOR_API + "\n";
    // Before compiling: the JVMs start meanwhile, and clean up should this process be killed.
    int end = assignment.first() + (launch.threads() ? 1 : assignment.count());
    for (int next = assignment.first(); next < end && !cancelled; next++) {
      int pe = next;
      Process process =
          spawn(pe, JvmCommand.of(launch, folder, pe, assignment.pesOnHost(), classPath, modules));
      String tag = launch.tagOutput() && !launch.threads() ? LineBuffer.tag(pe) : "";
      List<OutputForwarder> own =
          List.of(
              new OutputForwarder(process.getInputStream(), new LineBuffer(out, tag)),
              new OutputForwarder(
                  process.getErrorStream(), new LineBuffer(err, tag).omitting(notice)));
      forwarders.addAll(own);
      reapers.add(
          Thread.ofPlatform()
              .name("jshmem-reaper")
              .daemon()
              .start(() -> reap(pe, process, own, server, listener)));
    }
    server.start(program.prepare(classes, JvmCommand.ownClassPath()));
  }

  /**
   * Returns the first PE's process, whose standard input is a pipe if the assignment asks for one.
   */
  public Process firstProcess() {
    return processes.getFirst();
  }

  /** Tells the first PE, which has asked, how many bytes of input can be read at once. */
  public void replyToFirst(int availableBytes) {
    if (control != null) {
      control.replyAvailable(assignment.first(), availableBytes);
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
  }

  @Override
  public void stop() throws IOException, InterruptedException {
    stopping = true;
    try (var _ = folderAlias;
        var _ = control) {
      for (Closeable spare : spareDescriptors) {
        spare.close();
      }
      stopProcesses();
    } finally {
      temporaries.forEach(Folders::delete);
    }
  }

  @Override
  public void drain() throws InterruptedException {
    forwarders.forEach(OutputForwarder::end);
    for (OutputForwarder forwarder : forwarders) {
      forwarder.drain();
    }
  }

  private Process spawn(int pe, List<String> command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectInput(
                pe == assignment.first()
                    ? assignment.firstInput()
                    : ProcessBuilder.Redirect.from(new File("/dev/null")));
    if (!assignment.environment().isEmpty()) {
      builder.environment().putAll(assignment.environment());
    }
    Process process = builder.start();
    processes.add(process);
    if (Runtime.getRuntime().maxMemory() / assignment.count() < SCARCE_HEAP_BYTES) {
      killBeforeLauncher(process);
    }
    return process;
  }

  /** Makes the OOM killer choose this process, so that the launcher survives to report it. */
  private static void killBeforeLauncher(Process process) {
    try {
      Files.writeString(Path.of("/proc/" + process.pid() + "/oom_score_adj"), "1000");
    } catch (IOException e) {
      // It has ended already.
    }
  }

  private void reap(
      int pe,
      Process process,
      List<OutputForwarder> output,
      ControlServer server,
      Consumer<LauncherMessage> listener) {
    try {
      int status = process.waitFor();
      server.drain(pe);
      if (status != 0 && !stopping) {
        String last = output.getFirst().tail() + output.getLast().tail();
        listener.accept(
            new LauncherMessage(Kind.LIMITS, pe, new LimitDiagnosis().ofProcess(status, last)));
      }
      listener.accept(new LauncherMessage(Kind.PROCESS_ENDED, pe, Integer.toString(status)));
    } catch (InterruptedException e) {
      throw new AssertionError("nobody interrupts a reaper", e);
    }
  }

  /**
   * Uses handles, because {@link Process#destroy} would also drop the output still in the pipes.
   */
  private void stopProcesses() throws InterruptedException {
    if (processes.stream().anyMatch(Process::isAlive)) {
      List<ProcessHandle> descendants = ProcessHandle.current().descendants().toList();
      descendants.forEach(ProcessHandle::destroy);
      long deadline = System.nanoTime() + SHUTDOWN_GRACE.toNanos();
      for (Process process : processes) {
        process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      }
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
    for (Thread reaper : reapers) {
      reaper.join();
    }
  }
}
