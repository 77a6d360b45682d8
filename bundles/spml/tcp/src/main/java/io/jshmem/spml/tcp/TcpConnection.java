package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.support.Sockets;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * One socket with its buffers, on the client's or the server's side. An exception or error may
 * leave a message half written or half read, so it closes the connection; the session then
 * continues on a new one. Guarded by the reactor's lock.
 */
abstract class TcpConnection extends Task {
  /** How often it reads before other connections get their turn. */
  private static final int MAX_READS = 4;

  final ReceiveBuffer in = new ReceiveBuffer();
  final ResponseBuffer out;
  final ByteStream stream;

  final Reactor reactor;
  private final SocketChannel channel;
  private @Nullable SelectionKey key;
  private boolean connected;
  private boolean stalled;
  private boolean closed;

  /**
   * Set before the connection is closed, as closing may fail for the same lack of memory or stack.
   */
  private @Nullable Throwable failure;

  TcpConnection(Reactor reactor, SocketChannel channel, ByteStream stream) {
    this.reactor = reactor;
    this.channel = channel;
    this.stream = stream;
    this.out = new ResponseBuffer(stream);
  }

  /**
   * Processes the bytes that have arrived. Returns false if it must leave a complete message for
   * later. Reading then stops, which slows the sender down.
   */
  abstract boolean consume() throws IOException;

  /** Called once the connection has failed and is closed. */
  abstract void onFailure(Throwable cause);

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
        // The last bytes that the peer sent can still be read, and may say that it is closing.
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
      onFailure(cause);
    }
  }

  final void close() {
    if (!closed) {
      // A close that runs out of memory leaves the key, which would keep the selector spinning.
      if (key != null) {
        key.cancel();
      }
      Sockets.closeQuietly(channel);
      reactor.remove(this);
      closed = true;
    }
  }

  private boolean finishConnect() throws IOException {
    connected = channel.finishConnect();
    // A socket that connects to an unused local port may be given that port, and reach itself.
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
      int count = in.fill(stream);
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
      if (reads == MAX_READS) {
        // The selector knows nothing of bytes that TLS has taken from the socket already.
        reactor.defer(this);
        break;
      }
    }
    if (!closed) {
      boolean wasBlocked = stream.isBlocked();
      send();
      if (stalled && wasBlocked && !stream.isBlocked()) {
        // The socket has room again, and the selector will not report that.
        reactor.defer(this);
      }
    }
    return worked;
  }

  private void watch() {
    if (!closed) {
      reactor.watch(
          requireNonNull(key),
          (stalled ? 0 : SelectionKey.OP_READ) | (stream.isBlocked() ? SelectionKey.OP_WRITE : 0));
    }
  }
}
