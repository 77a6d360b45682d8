package io.jshmem.spml.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** An unencrypted stream. */
final class PlainStream implements ByteStream {
  private final SocketChannel channel;
  private boolean blocked;

  PlainStream(SocketChannel channel) {
    this.channel = channel;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    return channel.read(into);
  }

  @Override
  public void write(ByteBuffer from) throws IOException {
    channel.write(from);
    blocked = from.hasRemaining();
  }

  @Override
  public void write(ByteBuffer first, ByteBuffer second) throws IOException {
    channel.write(new ByteBuffer[] {first, second});
    blocked = first.hasRemaining() || second.hasRemaining();
  }

  @Override
  public void flush() {}

  @Override
  public boolean isBlocked() {
    return blocked;
  }
}
