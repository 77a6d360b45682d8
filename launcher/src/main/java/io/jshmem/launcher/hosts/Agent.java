package io.jshmem.launcher.hosts;

import io.jshmem.Shmem;
import io.jshmem.launcher.limits.LimitDiagnosis;
import io.jshmem.launcher.output.OutputSink;
import io.jshmem.launcher.pe.RemoteInput;
import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.LocalProcessGroup;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The process that the launcher starts on each host. It starts that host's PEs and reports on them.
 * It stops them when its standard input closes, which also happens if the launcher is killed.
 */
public final class Agent {
  private final AgentConnection connection =
      new AgentConnection(System.in, new FileOutputStream(FileDescriptor.out));
  private final StdinWriter input = new StdinWriter(connection);

  private Agent() {}

  /** Returns when the launcher has disconnected and nothing of the job is left on this host. */
  public static void serve() throws IOException, InterruptedException {
    System.out.println("\n" + AgentConnection.GREETING + Shmem.libraryVersion());
    System.out.flush();
    try {
      new Agent().run();
    } catch (EOFException e) {
      // The job ended before this host's part began.
    }
  }

  private void run() throws IOException, InterruptedException {
    String host = connection.receive().text();
    connection.send(new LauncherMessage(Kind.ADDRESS, 0, freeAddress(host)));
    LaunchRequest request = LaunchRequest.decode(connection.receive().payload());
    int first = request.first();
    request.launch().jvm().properties().put(RemoteInput.PROPERTY, "true");
    Thread.setDefaultUncaughtExceptionHandler(
        (_, failure) -> fail(first, "on " + host + ": the launcher failed: " + failure, failure));
    try {
      supervise(new LocalProcessGroup(request.launch(), request.assignment()), host, first);
    } catch (LaunchException | IOException e) {
      failToStart(host, first, e);
    }
  }

  private void failToStart(String host, int pe, Exception failure) {
    String cause =
        failure instanceof LaunchException
            ? failure.getMessage()
            : "cannot start the PEs: " + failure;
    fail(pe, "on " + host + ": " + cause, failure);
  }

  private void fail(int pe, String message, Throwable failure) {
    report(new LauncherMessage(Kind.FAILED, pe, new LimitDiagnosis().explain(message, failure)));
  }

  private void supervise(LocalProcessGroup group, String host, int first)
      throws IOException, InterruptedException {
    try {
      group.start(this::report, sink(Kind.OUT), sink(Kind.ERR));
      if (first == 0) {
        input.start(group.firstProcess());
      }
      awaitDisconnect(group);
    } catch (LaunchException | IOException e) {
      // Before the PEs are stopped, or the launcher would take their end for the cause.
      failToStart(host, first, e);
    } finally {
      group.stop();
    }
    group.drain();
  }

  private void awaitDisconnect(LocalProcessGroup group) {
    try {
      while (true) {
        LauncherMessage message = connection.receive();
        if (message.kind() == Kind.AVAILABLE) {
          group.replyToFirst(message.number());
        } else {
          input.received(message.payload());
        }
      }
    } catch (IOException e) {
      // The launcher has disconnected.
    }
  }

  private void report(LauncherMessage message) {
    if (message.kind() == Kind.READING) {
      input.reading(message.number());
    } else {
      connection.send(message);
    }
  }

  private OutputSink sink(Kind kind) {
    return new OutputSink(connection.stream(kind), () -> {});
  }

  /** Prefers the address that sshd reports, as the name may be an alias that only ssh knows. */
  private static String freeAddress(String host) {
    String[] ssh = System.getenv().getOrDefault("SSH_CONNECTION", "").split(" ", -1);
    String name = host.replaceFirst(".*@", "");
    Stream<String> candidates = ssh.length == 4 ? Stream.of(ssh[2], name) : Stream.of(name);
    return candidates.map(Agent::bind).flatMap(Optional::stream).findFirst().orElse("");
  }

  private static Optional<String> bind(String name) {
    try (Socket socket = new Socket()) {
      socket.bind(new InetSocketAddress(name, 0));
      String address = socket.getLocalAddress().getHostAddress();
      String host = address.contains(":") ? "[" + address + "]" : address;
      // A scoped address means nothing on another host.
      return host.contains("%")
          ? Optional.empty()
          : Optional.of(host + ":" + socket.getLocalPort());
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
