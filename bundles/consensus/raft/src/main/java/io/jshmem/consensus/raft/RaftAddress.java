package io.jshmem.consensus.raft;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Where a node listens, written {@code HOST/PORT/TOKEN}.
 *
 * @param token a random part of the node's key. It tells successive nodes on one port apart, and
 *     keeps outsiders out of a job that has no secret. It never crosses a connection in the clear
 */
record RaftAddress(InetSocketAddress socket, String token) {
  /** Returns null for a text that is no such address. */
  static @Nullable RaftAddress parse(String text) {
    String[] parts = text.split("/", -1);
    try {
      return parts.length != 3
          ? null
          : new RaftAddress(
              new InetSocketAddress(InetAddress.ofLiteral(parts[0]), Integer.parseInt(parts[1])),
              parts[2]);
    } catch (IllegalArgumentException _) {
      return null;
    }
  }

  String text() {
    return socket.getAddress().getHostAddress() + "/" + socket.getPort() + "/" + token;
  }
}
