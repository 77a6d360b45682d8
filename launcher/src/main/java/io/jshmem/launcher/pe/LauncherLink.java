package io.jshmem.launcher.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.StartupException;
import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.embed.EmbeddedProvider;
import io.jshmem.launcher.embed.Folders;
import io.jshmem.launcher.limits.Errno;
import io.jshmem.launcher.limits.LimitDiagnosis;
import io.jshmem.launcher.protocol.FolderAlias;
import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A process's connection to its launcher. If it breaks, the launcher is dead, and the process
 * cleans up and ends.
 */
final class LauncherLink {
  private static final Duration POLL = Duration.ofMillis(100);

  /** Each look wakes a core of a PE that may be idle, so they are rare. */
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(400);

  private final Path folder;
  private final List<Path> temporaries = new CopyOnWriteArrayList<>();
  private final SocketChannel channel;
  private final Object reading = new Object();
  private final List<String> mainClasses;
  private volatile boolean endedJob;

  private LauncherLink(Path folder, int number) throws IOException {
    this.folder = folder;
    try (FolderAlias open = new FolderAlias(folder)) {
      this.channel =
          SocketChannel.open(
              UnixDomainSocketAddress.of(open.alias().resolve(LauncherMessage.SOCKET)));
    }
    new LauncherMessage(Kind.HELLO, number).writeTo(channel);
    this.mainClasses = LauncherMessage.readFrom(channel).text().lines().toList();
    // Polled, because a JVM takes 300 ms longer to exit while a thread is blocked in a system call,
    // and because an interrupted sender would close a blocking channel.
    channel.configureBlocking(false);
  }

  /** Connects, and blocks until the launcher has the program ready. */
  static LauncherLink connect(Path folder, int number) {
    try {
      LauncherLink link = new LauncherLink(folder, number);
      Thread.ofPlatform().name("jshmem-launcher-link").daemon().start(link::watch);
      return link;
    } catch (IOException e) {
      // Any other cause is that the launcher is dead, or has ended the job.
      if (Errno.EMFILE.isIn(e.toString())) {
        System.err.println("jshmem: cannot reach the launcher: " + e);
      }
      Folders.delete(folder);
      Runtime.getRuntime().halt(1);
      throw new UncheckedIOException(e);
    }
  }

  List<String> mainClasses() {
    return mainClasses;
  }

  void temporary(Path file) {
    // Blocks forever once this process is cleaning up, so that the file is never created.
    synchronized (temporaries) {
      temporaries.add(file);
    }
    send(new LauncherMessage(Kind.TEMPORARY_FILE, 0, file.toString()));
  }

  /** Returns whether this process has told the launcher that the job is over. */
  boolean hasEndedJob() {
    return endedJob;
  }

  synchronized void send(LauncherMessage message) {
    if (message.kind() == Kind.FAILED || message.kind() == Kind.GLOBAL_EXIT) {
      endedJob = true;
    }
    try {
      message.writeTo(channel);
    } catch (IOException e) {
      // The launcher is dead, which the watcher is about to act on.
    }
  }

  /** Tells the launcher at the JVM's end what a PE waits for. It shows that after a signal. */
  void reportWaitsAtExit(int pe, EmbeddedProvider provider) {
    Runnable report =
        () -> {
          if (!endedJob) {
            provider
                .describeWaits()
                .forEach(line -> send(new LauncherMessage(Kind.WAITS, pe, line)));
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(report, "jshmem-waits"));
  }

  /** Asks the launcher how many bytes of its standard input can be read at once. */
  int availableInput() throws IOException {
    ByteBuffer reply = ByteBuffer.allocate(LauncherMessage.HEADER_BYTES);
    synchronized (reading) {
      send(new LauncherMessage(Kind.AVAILABLE, 0));
      while (channel.read(reply) >= 0) {
        if (!reply.hasRemaining()) {
          return LauncherMessage.readFrom(new ByteArrayInputStream(reply.array())).number();
        }
        LockSupport.parkNanos(100_000);
      }
    }
    throw new EOFException("the launcher has ended");
  }

  /** Reports what a PE threw, and exits. The launcher shows only the first cause. */
  void fail(int pe, Thread thread, Throwable failure) {
    boolean peerFailed = false;
    try {
      peerFailed =
          Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
              .limit(20)
              .anyMatch(PeerFailedException.class::isInstance);
      String text = withLimits(explain(pe, thread, failure), failure);
      send(new LauncherMessage(peerFailed ? Kind.PEER_FAILED : Kind.FAILED, pe, text));
    } finally {
      // The PE that is gone may be a thread of this process, and about to report the cause.
      if (peerFailed) {
        LockSupport.parkNanos(POLL.toNanos());
      }
      System.exit(1);
    }
  }

  private static String withLimits(String text, Throwable failure) {
    try {
      return new LimitDiagnosis().explain(text, failure);
    } catch (VirtualMachineError | LinkageError e) {
      return text; // The failure itself must still be reported.
    }
  }

  private static String explain(int pe, Thread thread, Throwable failure) {
    if (failure instanceof StartupException) {
      return String.valueOf(failure.getMessage());
    }
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return "PE "
        + pe
        + " failed"
        + (thread.getName().equals("main") ? "" : " in the thread \"" + thread.getName() + "\"")
        + ": "
        + trace.toString().stripTrailing();
  }

  private void watch() {
    try {
      while (isConnected()) {
        LockSupport.parkNanos(WATCH_INTERVAL.toNanos());
      }
    } catch (IOException e) {
      // Treated like the end of the stream.
    }
    EmbeddedFelix.whileNotStarting(this::cleanUpAndHalt);
  }

  private boolean isConnected() throws IOException {
    synchronized (reading) {
      return channel.read(ByteBuffer.allocate(1)) == 0;
    }
  }

  private void cleanUpAndHalt() {
    synchronized (temporaries) {
      // A file that has just been registered may not exist yet.
      LockSupport.parkNanos(POLL.toNanos());
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      temporaries.forEach(Folders::delete);
      Folders.delete(folder);
      Runtime.getRuntime().halt(1);
    }
  }
}
