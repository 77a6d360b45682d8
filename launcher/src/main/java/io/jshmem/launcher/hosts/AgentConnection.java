package io.jshmem.launcher.hosts;

import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/** Either end of the connection between the launcher and an agent: ssh's standard streams. */
final class AgentConnection {
  /** Starts an agent's first line. Any earlier output comes from a login script. */
  static final String GREETING = "agent of ";

  private final InputStream in;
  private final OutputStream out;

  AgentConnection(InputStream in, OutputStream out) {
    this.in = in;
    this.out = out;
  }

  synchronized void send(LauncherMessage message) {
    try {
      out.write(message.encode());
      out.flush();
    } catch (IOException e) {
      // The thread in receive() notices a broken connection.
    }
  }

  LauncherMessage receive() throws IOException {
    return LauncherMessage.readFrom(in);
  }

  /** Returns a stream that sends each write as a message. */
  OutputStream stream(Kind kind) {
    return new OutputStream() {
      @Override
      public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) {
        send(new LauncherMessage(kind, 0, Arrays.copyOfRange(bytes, offset, offset + length)));
      }
    };
  }
}
