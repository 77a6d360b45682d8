package io.jshmem.launcher.hosts;

import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The launcher's half of remote input. It reads standard input only when PE 0's {@link StdinWriter}
 * asks. Reading ahead would take the next command's input, and would stop a job that runs in a
 * terminal's background.
 */
final class StdinReader {
  /** Not {@code System.in}, whose buffer reads ahead. */
  private final InputStream in = new FileInputStream(FileDescriptor.in);

  private final BlockingQueue<Integer> requests = new LinkedBlockingQueue<>();
  private final AgentConnection connection;

  StdinReader(AgentConnection connection) {
    this.connection = connection;
  }

  void start() {
    Thread.ofPlatform().name("jshmem-input").daemon().start(this::serve);
  }

  /** Sends up to this many bytes as soon as there are any. */
  void request(int bytes) {
    requests.add(bytes);
  }

  void sendAvailable() {
    int bytes;
    try {
      bytes = in.available();
    } catch (IOException e) {
      bytes = 0;
    }
    connection.send(new LauncherMessage(Kind.AVAILABLE, bytes));
  }

  private void serve() {
    try {
      while (true) {
        byte[] buffer = new byte[requests.take()];
        int length = in.read(buffer);
        if (length < 0) {
          break;
        }
        connection.send(new LauncherMessage(Kind.INPUT, 0, Arrays.copyOf(buffer, length)));
      }
    } catch (IOException | InterruptedException e) {
      // Input that cannot be read has ended.
    }
    connection.send(new LauncherMessage(Kind.INPUT, 0));
  }
}
