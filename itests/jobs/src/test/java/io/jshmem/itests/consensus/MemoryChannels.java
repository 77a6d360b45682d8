package io.jshmem.itests.consensus;

import io.jshmem.spi.ControlChannel;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.Stream;

/** Channels that keep each sender's order, and let a higher PE's messages overtake a lower's. */
final class MemoryChannels {
  private final int pes;
  private final List<Queue<byte[]>> queues;
  private final BitSet closed = new BitSet();

  MemoryChannels(int pes) {
    this.pes = pes;
    this.queues = Stream.<Queue<byte[]>>generate(ArrayDeque::new).limit((long) pes * pes).toList();
  }

  void close(int pe) {
    closed.set(pe);
  }

  ControlChannel of(int me) {
    return new ControlChannel() {
      @Override
      public void send(int pe, byte[] message) {
        queues.get(me * pes + pe).add(message);
      }

      @Override
      public Optional<Received> receive() {
        for (int from = pes - 1; from >= 0; from--) {
          byte[] message = queues.get(from * pes + me).poll();
          if (message != null) {
            return Optional.of(new Received(from, message));
          }
        }
        return Optional.empty();
      }

      @Override
      public boolean isListening(int pe) {
        return !closed.get(pe);
      }

      @Override
      public boolean isCongested() {
        return false;
      }

      @Override
      public boolean isFlushed() {
        return true;
      }
    };
  }
}
