package io.jshmem.launcher.run;

import static java.util.Objects.requireNonNull;

import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Accepts the connections of the PEs' processes, and passes their messages to a listener. */
final class ControlServer implements Closeable {
  private final ServerSocketChannel server;
  private final Consumer<LauncherMessage> listener;
  private final CompletableFuture<List<String>> mainClasses = new CompletableFuture<>();
  private final Map<Integer, Thread> readers = new ConcurrentHashMap<>();
  private final Map<Integer, SocketChannel> channels = new ConcurrentHashMap<>();

  /** Takes the job's folder by a name that is short enough for a socket. */
  ControlServer(Path folder, int processes, Consumer<LauncherMessage> listener) throws IOException {
    this.listener = listener;
    this.server =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(folder.resolve(LauncherMessage.SOCKET)), processes);
    Thread.ofPlatform().name("jshmem-accept").daemon().start(this::accept);
  }

  /** Lets the processes start the program. */
  void start(List<String> classes) {
    mainClasses.complete(classes);
  }

  /** Tells a process that has asked how many bytes of input can be read at once. */
  void replyAvailable(int process, int bytes) {
    try {
      new LauncherMessage(Kind.AVAILABLE, bytes).writeTo(requireNonNull(channels.get(process)));
    } catch (IOException e) {
      // It has ended since.
    }
  }

  /** Waits until all messages of a process that has ended have reached the listener. */
  void drain(int process) throws InterruptedException {
    Thread reader = readers.get(process);
    if (reader != null && mainClasses.isDone()) {
      reader.join();
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
  }

  private void accept() {
    try {
      while (true) {
        SocketChannel channel = server.accept();
        Thread.ofPlatform().name("jshmem-control").daemon().start(() -> serve(channel));
      }
    } catch (ClosedChannelException e) {
      // The job is over.
    } catch (IOException e) {
      // A process that is not accepted would wait forever, so this must end the job.
      throw new UncheckedIOException(e);
    }
  }

  private void serve(SocketChannel channel) {
    try (channel) {
      int process = LauncherMessage.readFrom(channel).number();
      channels.put(process, channel);
      readers.put(process, Thread.currentThread());
      new LauncherMessage(Kind.START, 0, String.join("\n", mainClasses.join())).writeTo(channel);
      while (true) {
        listener.accept(LauncherMessage.readFrom(channel));
      }
    } catch (IOException e) {
      // The process has ended, and its reaper reports the status.
    }
  }
}
