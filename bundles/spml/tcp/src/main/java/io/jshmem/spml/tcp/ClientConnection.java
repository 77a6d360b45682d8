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

  private final Reconnector reconnector;
  private final RetransmitQueue queue;
  private final TcpHandshake handshake;
  private Stage stage = Stage.CHALLENGE;
  private boolean carriesFrames;

  ClientConnection(
      Reconnector reconnector,
      RetransmitQueue queue,
      Reactor reactor,
      SocketChannel channel,
      ByteStream stream,
      TcpHandshake handshake) {
    super(reactor, channel, stream);
    this.reconnector = reconnector;
    this.queue = queue;
    this.handshake = handshake;
  }

  boolean isEstablished() {
    return stage == Stage.FRAMES;
  }

  @Override
  boolean consume() throws IOException {
    if (stage == Stage.CHALLENGE && in.has(TcpHandshake.CHALLENGE_BYTES)) {
      out.add(handshake.hello(in.take(TcpHandshake.CHALLENGE_BYTES), reconnector.hello()));
      stage = Stage.WELCOME;
    }
    if (stage == Stage.WELCOME && in.has(TcpHandshake.WELCOME_BYTES)) {
      reconnector.onWelcome(handshake.readWelcome(in.take(TcpHandshake.WELCOME_BYTES)));
      stage = Stage.FRAMES;
    }
    while (isEstablished() && !isClosed() && in.has(Response.HEADER_BYTES)) {
      if (in.longAt(Response.LENGTH) == Response.CLOSING) {
        queue.acknowledge(in.longAt(Response.SEQUENCE));
        queue.dropWakesAndSyncs();
        throw new EOFException("the PE has closed its transport");
      }
      if (in.longAt(Response.LENGTH) == Response.PIGGYBACK) {
        carriesFrames = true;
        if (!reconnector.piggyback.receive(in)) {
          break;
        }
      } else if (queue.deliver(in)) {
        reconnector.onProgress();
      } else {
        break;
      }
    }
    return true;
  }

  @Override
  void send() throws IOException {
    if (out.flush() && isEstablished() && !reconnector.piggyback.trySend()) {
      queue.buffer.writeTo(stream);
      if (queue.buffer.hasUnsent() && !stream.isBlocked()) {
        reactor.defer(reconnector);
      }
    }
  }

  @Override
  void onFailure(Throwable cause) {
    reconnector.onLost(this, cause);
  }

  @Override
  boolean expectsInput() {
    return carriesFrames || queue.awaitsResponse() || !isEstablished() || stream.isBlocked();
  }
}
