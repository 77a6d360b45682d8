package io.jshmem.spml.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a peer needs to reach a PE.
 *
 * @param token a random value from which the handshake's key is derived
 * @param host identifies the kernel and its network namespace, or is {@link #NONE}
 * @param fingerprint the hash of the TLS certificate, or {@link #NONE} without TLS
 */
record TcpAddress(String token, String host, String fingerprint, List<InetSocketAddress> sockets) {
  static final String NONE = "-";

  private static final String VERSION = "tcp1";

  /** Parses an address. Returns nothing if it is malformed, or of another protocol version. */
  static Optional<TcpAddress> parse(String text) {
    String[] fields = text.split(" ", -1);
    if (fields.length < 5 || !fields[0].equals(VERSION)) {
      return Optional.empty();
    }
    List<InetSocketAddress> sockets = new ArrayList<>();
    for (int i = 4; i < fields.length; i++) {
      int colon = fields[i].lastIndexOf(':');
      try {
        sockets.add(
            new InetSocketAddress(
                InetAddress.ofLiteral(fields[i].substring(0, colon)),
                Integer.parseInt(fields[i].substring(colon + 1))));
      } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
        return Optional.empty();
      }
    }
    return Optional.of(new TcpAddress(fields[1], fields[2], fields[3], List.copyOf(sockets)));
  }

  /** Returns a text that is equal for two processes exactly if they share a loopback interface. */
  static String thisHost() {
    // A stream, since an interrupt would close a channel.
    try (InputStream boot = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
      return new String(boot.readAllBytes(), UTF_8).strip()
          + "/"
          + Files.readSymbolicLink(Path.of("/proc/self/ns/net"));
    } catch (IOException _) {
      return NONE;
    }
  }

  String text() {
    StringBuilder text = new StringBuilder(String.join(" ", VERSION, token, host, fingerprint));
    for (InetSocketAddress socket : sockets) {
      String literal = socket.getAddress().getHostAddress();
      int scope = literal.indexOf('%');
      text.append(' ').append(literal, 0, scope < 0 ? literal.length() : scope);
      text.append(':').append(socket.getPort());
    }
    return text.toString();
  }

  boolean usesTls() {
    return !fingerprint.equals(NONE);
  }

  /** Leaves the token out, so that no log can show it. */
  @Override
  public String toString() {
    return sockets.toString();
  }
}
