package io.jshmem.control.rejoin;

import io.jshmem.ShmemException;
import io.jshmem.runtime.memory.Descriptors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Hands heaps over between a PE that returns and the members on its host. The heaps have no names,
 * and a restarted container cannot see the others' in /proc. Once received, a heap is among this
 * process's own descriptors until this is closed. For one thread at a time.
 */
public final class HeapExchange implements AutoCloseable {
  private final OptionalInt listener;
  private final List<Integer> connections = new ArrayList<>();
  private final List<Integer> received = new ArrayList<>();

  private HeapExchange(OptionalInt listener) {
    this.listener = listener;
  }

  /** Opens the side of the PE that returns, under a ticket that only the job knows. */
  public static HeapExchange listen(String ticket) {
    return new HeapExchange(DescriptorSockets.listen(name(ticket)));
  }

  /** Opens the side of a member. It leads nowhere if the PE that returns is on another host. */
  static HeapExchange connect(String ticket) {
    HeapExchange exchange = new HeapExchange(OptionalInt.empty());
    DescriptorSockets.connect(name(ticket)).ifPresent(exchange.connections::add);
    return exchange;
  }

  /** Takes all that the other side has sent. */
  public void receive() {
    listener.ifPresent(
        socket -> drain(() -> DescriptorSockets.accept(socket)).forEach(connections::add));
    connections.forEach(
        connection -> drain(() -> DescriptorSockets.receive(connection)).forEach(received::add));
  }

  /** Opens each file anew, since a descriptor that has its lock would keep that in the receiver. */
  public void send(List<Path> heaps) {
    try {
      for (Path heap : connections.isEmpty() ? List.<Path>of() : heaps) {
        int descriptor = Descriptors.open(heap);
        connections.forEach(connection -> DescriptorSockets.send(connection, descriptor));
        Descriptors.close(descriptor);
      }
    } catch (IOException e) {
      throw new ShmemException("cannot hand a heap over: " + e, e);
    }
  }

  @Override
  public void close() {
    listener.ifPresent(Descriptors::close);
    connections.forEach(Descriptors::close);
    received.forEach(Descriptors::close);
  }

  private static Stream<Integer> drain(Supplier<OptionalInt> next) {
    return Stream.generate(next).takeWhile(OptionalInt::isPresent).map(OptionalInt::getAsInt);
  }

  private static String name(String ticket) {
    return "jshmem-" + ticket;
  }
}
