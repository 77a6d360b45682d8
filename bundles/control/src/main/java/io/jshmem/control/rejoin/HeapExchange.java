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
 * Passes heap files between a PE that rejoins and the members on its host. The files are unlinked,
 * and a restarted container cannot see the other processes' descriptors in /proc. A heap that was
 * received stays open in this process until {@link #close}. For one thread at a time.
 */
public final class HeapExchange implements AutoCloseable {
  private final OptionalInt listener;
  private final List<Integer> connections = new ArrayList<>();
  private final List<Integer> received = new ArrayList<>();

  private HeapExchange(OptionalInt listener) {
    this.listener = listener;
  }

  /**
   * Opens the side of the PE that rejoins. The socket is named after the attempt's id, which only
   * the job knows.
   */
  public static HeapExchange listen(String attemptId) {
    return new HeapExchange(DescriptorSockets.listen(name(attemptId)));
  }

  /** Opens a member's side. It does nothing if the PE that rejoins is on another host. */
  static HeapExchange connect(String attemptId) {
    HeapExchange exchange = new HeapExchange(OptionalInt.empty());
    DescriptorSockets.connect(name(attemptId)).ifPresent(exchange.connections::add);
    return exchange;
  }

  /** Takes all that the other side has sent. */
  public void receive() {
    listener.ifPresent(
        socket -> drain(() -> DescriptorSockets.accept(socket)).forEach(connections::add));
    connections.forEach(
        connection -> drain(() -> DescriptorSockets.receive(connection)).forEach(received::add));
  }

  /**
   * Sends heap files. Each is opened anew, because a descriptor that holds the file's lock would
   * keep it locked in the receiver.
   */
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

  private static String name(String attemptId) {
    return "jshmem-" + attemptId;
  }
}
