package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * One socket with its buffers, on either side. Any exception or error may leave a message half
 * written or half read, so it ends the connection; the session then goes on over a new one. Under
 * the reactor's lock.
 */
abstract class TcpConnection extends Task {
  /** How often it reads before the others get their turn. */
  private static final int MOST_READS = 4;

  final ReceiveBuffer in = new ReceiveBuffer();
  final ResponseBuffer out;
  final ByteStream wire;

  private final Reactor reactor;
  private final SocketChannel channel;
  private @Nullable SelectionKey key;
  private boolean connected;
  private boolean stalled;
  private boolean closed;

  /** Set before anything is called, since closing can fail for the same lack of memory or stack. */
  private @Nullable Throwable failure;

  TcpConnection(Reactor reactor, SocketChannel channel, ByteStream wire) {
    this.reactor = reactor;
    this.channel = channel;
    this.wire = wire;
    this.out = new ResponseBuffer(wire);
  }

  /**
   * Acts on what has arrived. Returns false if it must leave a whole message for later; then
   * nothing more is read, which holds the sender back.
   */
  abstract boolean consume() throws IOException;

  /** Learns that the connection has failed, and is closed. */
  abstract void failed(Throwable cause);

  /** Returns whether a read is likely to find something soon. */
  abstract boolean expectsInput();

  void send() throws IOException {
    out.flush();
  }

  final void open() throws IOException {
    key =
        reactor.register(
            channel, channel.isConnected() ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT, this);
    reactor.add(this);
    reactor.defer(this);
  }

  final boolean isConnected() {
    return connected;
  }

  final boolean isClosed() {
    return closed;
  }

  @Override
  final boolean run() {
    if (closed) {
      return false;
    }
    if (failure == null) {
      try {
        if (!connected && !finishConnect()) {
          return false;
        }
        boolean worked = exchange();
        watch();
        return worked;
      } catch (IOException | RuntimeException | Error e) {
        failure = e;
      }
    }
    fail(failure);
    return true;
  }

  /** Writes without reading. */
  final void flush() {
    if (failure == null) {
      try {
        send();
        watch();
        return;
      } catch (IOException e) {
        // What the peer said last, a farewell perhaps, can still be read.
        run();
        failure = e;
      } catch (RuntimeException | Error e) {
        failure = e;
      }
    }
    fail(failure);
  }

  final void fail(Throwable cause) {
    if (!closed) {
      failure = cause;
      close();
      failed(cause);
    }
  }

  final void close() {
    if (!closed) {
      // A close that runs out of memory leaves the key, which would keep the selector spinning.
      if (key != null) {
        key.cancel();
      }
      Sockets.discard(channel);
      reactor.remove(this);
      closed = true;
    }
  }

  private boolean finishConnect() throws IOException {
    connected = channel.finishConnect();
    // A socket that dials a free port of its own host may be given that very port.
    if (connected && channel.getLocalAddress().equals(channel.getRemoteAddress())) {
      throw new ConnectException("nothing listens there");
    }
    return connected;
  }

  private boolean exchange() throws IOException {
    boolean worked = false;
    if (stalled) {
      stalled = !consume();
      worked = !stalled;
    }
    for (int reads = 1; !stalled && !closed; reads++) {
      int count = in.fill(wire);
      if (count < 0) {
        throw new EOFException("the other side closed the connection");
      }
      if (count == 0) {
        break;
      }
      worked = true;
      stalled = !consume();
      if (!in.wasFilled()) {
        break;
      }
      if (reads == MOST_READS) {
        // The selector knows nothing of bytes that TLS has taken from the socket already.
        reactor.defer(this);
        break;
      }
    }
    if (!closed) {
      boolean wasBlocked = wire.isBlocked();
      send();
      if (stalled && wasBlocked && !wire.isBlocked()) {
        // The room that it waited for has come, and no event of the socket will say so.
        reactor.defer(this);
      }
    }
    return worked;
  }

  private void watch() {
    if (!closed) {
      reactor.watch(
          requireNonNull(key),
          (stalled ? 0 : SelectionKey.OP_READ) | (wire.isBlocked() ? SelectionKey.OP_WRITE : 0));
    }
  }
}
