package io.jshmem.spml.tcp;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A connection on which a source sends frames to this PE. */
final class ServerConnection extends TcpConnection {
  private final TcpServer server;
  private final TcpHandshake handshake;
  private @Nullable ServerSession session;

  /** Whether all has been said, and only the source's close is awaited. */
  private boolean finished;

  ServerConnection(
      TcpServer server,
      Reactor reactor,
      SocketChannel channel,
      ByteStream wire,
      TcpHandshake handshake) {
    super(reactor, channel, wire);
    this.server = server;
    this.handshake = handshake;
    out.add(handshake.challenge());
  }

  @Override
  boolean consume() throws IOException {
    if (session == null && !finished && in.has(TcpHandshake.HELLO_BYTES)) {
      greet();
    }
    if (finished) {
      in.discard();
      return true;
    }
    return session == null || session.serve(in, out);
  }

  @Override
  void failed(Throwable cause) {
    server.forget(this, cause);
  }

  @Override
  boolean expectsInput() {
    return session != null;
  }

  void sayFarewell() {
    run();
    if (session != null && !isClosed()) {
      finished = true;
      out.farewell(session.applied());
      run();
    }
  }

  private void greet() throws ProtocolException {
    TcpHandshake.Hello hello = handshake.readHello(in.take(TcpHandshake.HELLO_BYTES));
    session = server.admit(this, hello);
    finished = session == null;
    TcpHandshake.Welcome refusal =
        server.sessions.refuses(hello.lane())
            ? TcpHandshake.Welcome.REFUSED
            : TcpHandshake.Welcome.STALE;
    out.add(
        handshake.welcome(
            session == null
                ? refusal
                : new TcpHandshake.Welcome(session.ledger().offset(), session.applied())));
  }
}
