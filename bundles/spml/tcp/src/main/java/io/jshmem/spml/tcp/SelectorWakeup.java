package io.jshmem.spml.tcp;

import io.jshmem.spi.support.Sockets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;

/**
 * Wakes a thread that sleeps in a selector, through a pipe. {@link Selector#wakeup} takes a
 * monitor, at which a virtual thread could lose its carrier while it holds the reactor's lock.
 * Guarded by that lock.
 */
final class SelectorWakeup extends Task {
  private final ByteBuffer bytes = ReceiveBuffer.allocate(64);
  private final Pipe pipe = Pipe.open();

  SelectorWakeup(Selector selector) throws IOException {
    try {
      pipe.sink().configureBlocking(false);
      pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
    } catch (IOException | RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  void wake() {
    try {
      pipe.sink().write(bytes.clear().limit(1));
    } catch (IOException _) {
      // It is closed, so nobody sleeps in the selector any more.
    }
  }

  @Override
  boolean run() {
    try {
      pipe.source().read(bytes.clear());
    } catch (IOException _) {
      // As above.
    }
    return false;
  }

  void close() {
    Sockets.closeQuietly(pipe.sink());
    Sockets.closeQuietly(pipe.source());
  }
}
