package io.jshmem.spml.tcp;

import io.jshmem.spml.tcp.TcpHandshake.Welcome;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A connection on which a source sends frames to this PE. */
final class ServerConnection extends TcpConnection {
  private final TcpServer server;
  private final TcpHandshake handshake;
  private @Nullable ServerSession session;

  /** Whether the last message has been sent, so that it only waits for the source to close. */
  private boolean finished;

  ServerConnection(
      TcpServer server,
      Reactor reactor,
      SocketChannel channel,
      ByteStream stream,
      TcpHandshake handshake) {
    super(reactor, channel, stream);
    this.server = server;
    this.handshake = handshake;
    out.add(handshake.challenge());
  }

  @Override
  boolean consume() throws IOException {
    if (session == null && !finished && in.has(TcpHandshake.HELLO_BYTES)) {
      authenticate();
    }
    if (finished) {
      in.discard();
      return true;
    }
    return session == null || session.serve(in, out);
  }

  @Override
  void onFailure(Throwable cause) {
    server.forget(this, cause);
  }

  @Override
  boolean expectsInput() {
    return session != null;
  }

  /** Returns whether a {@link Piggyback} would leave at once. */
  boolean canCarry() {
    return !finished && !isClosed() && !stream.isBlocked();
  }

  void announceClose() {
    run();
    if (session != null && !isClosed()) {
      finished = true;
      out.announceClose(session.applied());
      run();
    }
  }

  private void authenticate() throws ProtocolException {
    TcpHandshake.Hello hello = handshake.readHello(in.take(TcpHandshake.HELLO_BYTES));
    session = server.admit(this, hello);
    finished = session == null;
    Welcome refusal = server.sessions.refuses(hello.slot()) ? Welcome.REFUSED : Welcome.STALE;
    Welcome welcome =
        session == null ? refusal : new Welcome(session.state().offset(), session.applied());
    out.add(handshake.welcome(welcome));
  }
}
