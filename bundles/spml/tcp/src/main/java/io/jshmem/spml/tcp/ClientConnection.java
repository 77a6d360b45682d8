package io.jshmem.spml.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.SocketChannel;

/** A connection on which this PE sends the frames of one session. */
final class ClientConnection extends TcpConnection {
  private enum Stage {
    CHALLENGE,
    WELCOME,
    FRAMES
  }

  private final Reconnector link;
  private final RetransmitQueue backlog;
  private final TcpHandshake handshake;
  private Stage stage = Stage.CHALLENGE;

  ClientConnection(
      Reconnector link,
      RetransmitQueue backlog,
      Reactor reactor,
      SocketChannel channel,
      ByteStream wire,
      TcpHandshake handshake) {
    super(reactor, channel, wire);
    this.link = link;
    this.backlog = backlog;
    this.handshake = handshake;
  }

  boolean isWelcome() {
    return stage == Stage.FRAMES;
  }

  @Override
  boolean consume() throws IOException {
    if (stage == Stage.CHALLENGE && in.has(TcpHandshake.CHALLENGE_BYTES)) {
      out.add(handshake.hello(in.take(TcpHandshake.CHALLENGE_BYTES), link.hello()));
      stage = Stage.WELCOME;
    }
    if (stage == Stage.WELCOME && in.has(TcpHandshake.WELCOME_BYTES)) {
      link.welcomed(handshake.readWelcome(in.take(TcpHandshake.WELCOME_BYTES)));
      stage = Stage.FRAMES;
    }
    while (isWelcome() && !isClosed() && in.has(Response.HEADER_BYTES)) {
      if (in.longAt(Response.LENGTH) == Response.FAREWELL) {
        backlog.confirm(in.longAt(Response.SEQUENCE));
        backlog.dropCourtesies();
        throw new EOFException("the PE has closed its transport");
      }
      if (!backlog.deliver(in)) {
        break;
      }
      link.heard();
    }
    return true;
  }

  @Override
  void send() throws IOException {
    if (out.flush() && isWelcome()) {
      backlog.log.writeTo(wire);
    }
  }

  @Override
  void failed(Throwable cause) {
    link.lost(this, cause);
  }

  @Override
  boolean expectsInput() {
    return backlog.awaitsAnswer() || !isWelcome() || wire.isBlocked();
  }
}
