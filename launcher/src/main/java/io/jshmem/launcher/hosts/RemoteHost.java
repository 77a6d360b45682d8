package io.jshmem.launcher.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.Shmem;
import io.jshmem.launcher.output.LineBuffer;
import io.jshmem.launcher.output.OutputForwarder;
import io.jshmem.launcher.output.OutputSink;
import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import io.jshmem.launcher.run.LaunchSpec;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The launcher's end of one ssh connection, with an {@link Agent} at the other. */
final class RemoteHost {
  /** How long an agent that is told to stop may stay silent before its ssh is killed. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  private final Placement placement;
  private final Process ssh;
  private final AgentConnection connection;
  private final Consumer<LauncherMessage> listener;
  private final OutputSink out;
  private final OutputSink err;
  private final OutputForwarder sshErrors;
  private final Thread reader;
  private final CompletableFuture<String> address = new CompletableFuture<>();
  private final StdinReader input;
  private final BitSet ended = new BitSet();

  /** When the reader began to wait for the agent, or empty while it handles a message. */
  private volatile OptionalLong silentSince = OptionalLong.of(System.nanoTime());

  private volatile boolean greeted;

  RemoteHost(
      Placement placement,
      Process ssh,
      Consumer<LauncherMessage> listener,
      OutputSink out,
      OutputSink err) {
    this.placement = placement;
    this.ssh = ssh;
    this.connection = new AgentConnection(ssh.getInputStream(), ssh.getOutputStream());
    this.input = new StdinReader(connection);
    this.listener = listener;
    this.out = out;
    this.err = err;
    this.sshErrors = new OutputForwarder(ssh.getErrorStream(), new LineBuffer(err, ""));
    this.reader = Thread.ofPlatform().name("jshmem-host").daemon().unstarted(this::read);
    connection.send(new LauncherMessage(Kind.HOST_NAME, 0, placement.host()));
    reader.start();
  }

  /** Returns where a Hazelcast member could listen on that host; an empty text if nowhere. */
  CompletableFuture<String> address() {
    return address;
  }

  void launch(LaunchSpec launch, Map<String, String> environment) {
    LaunchRequest request =
        new LaunchRequest(launch, placement.first(), placement.count(), environment);
    connection.send(new LauncherMessage(Kind.LAUNCH, 0, request.encode()));
    if (placement.first() == 0) {
      input.start();
    }
  }

  /** Tells the agent to stop. It uses a thread, because a stalled connection blocks the close. */
  void disconnect() {
    Thread.ofPlatform()
        .name("jshmem-disconnect")
        .daemon()
        .start(
            () -> {
              try {
                ssh.getOutputStream().close();
              } catch (IOException e) {
                // It has stopped already.
              }
            });
  }

  /** Waits for the agent's last output. A slow reader is waited for; a silent host is not. */
  void awaitEnd(long disconnectedAt) throws InterruptedException {
    while (!reader.join(Duration.ofMillis(100))) {
      long now = System.nanoTime();
      long silence = Math.min(now - silentSince.orElse(now), now - disconnectedAt);
      // Without a greeting there is no PE yet, and an agent that still comes finds its input shut.
      if (!greeted || silence > STOP_TIMEOUT.toNanos()) {
        ssh.descendants().forEach(ProcessHandle::destroyForcibly);
        ssh.toHandle().destroyForcibly();
        ssh.waitFor();
        break;
      }
    }
    sshErrors.drain();
  }

  private void read() {
    try {
      awaitGreeting();
      while (true) {
        LauncherMessage message = connection.receive();
        silentSince = OptionalLong.empty();
        dispatch(message);
        silentSince = OptionalLong.of(System.nanoTime());
      }
    } catch (EOFException e) {
      int status = ssh.onExit().join().exitValue();
      fail(
          greeted
              ? "lost the connection (status " + status + ")"
              : "cannot start jshmem (status "
                  + status
                  + "); ssh must reach it without a password, and find jshmem and the current folder at the same paths as here");
    } catch (IOException e) {
      fail(String.valueOf(e.getMessage()));
    }
  }

  private void awaitGreeting() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int next; (next = ssh.getInputStream().read()) >= 0; ) {
      bytes.write(next);
      if (next == '\n') {
        String text = bytes.toString(UTF_8).strip();
        if (text.equals(AgentConnection.GREETING + Shmem.libraryVersion())) {
          greeted = true;
          return;
        } else if (text.startsWith(AgentConnection.GREETING + "jshmem")) {
          throw new IOException(
              "found an " + text + ", but every host must have " + Shmem.libraryVersion());
        } else if (!text.isEmpty()) {
          err.write(this, bytes.toByteArray(), bytes.size());
        }
        bytes.reset();
      }
    }
    throw new EOFException();
  }

  private void dispatch(LauncherMessage message) throws IOException {
    switch (message.kind()) {
      case ADDRESS -> address.complete(message.text());
      case INPUT_REQUEST -> input.request(message.number());
      case AVAILABLE -> input.sendAvailable();
      case OUT -> out.write(this, message.payload(), message.payload().length);
      case ERR -> err.write(this, message.payload(), message.payload().length);
      case HOST_NAME, LAUNCH, INPUT -> throw new StreamCorruptedException("ssh echoes its input");
      case PROCESS_ENDED -> {
        ended.set(message.number());
        listener.accept(message);
      }
      default -> listener.accept(message);
    }
  }

  /** Has no effect on a job that is over, or that no longer needs this host. */
  private void fail(String cause) {
    String text = "on " + placement.host() + ": " + cause;
    for (int pe = placement.first(); pe < placement.first() + placement.count(); pe++) {
      if (!ended.get(pe)) {
        listener.accept(new LauncherMessage(Kind.HOST_LOST, pe, text));
      }
    }
  }
}
