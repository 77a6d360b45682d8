package io.jshmem.simulator;

import io.jshmem.consensus.host.SegmentsInMemory;
import io.jshmem.spi.Consensus;
import java.util.List;
import java.util.function.BooleanSupplier;

/** {@code consensus/host}, with its segments on the heap. */
final class HostLogs implements Logs {
  private final SegmentsInMemory segments;
  private final int size;

  HostLogs(int size, BooleanSupplier isFull) {
    this.segments = new SegmentsInMemory(isFull);
    this.size = size;
  }

  @Override
  public Consensus open(Node node, List<String> contacts) {
    LogContext context =
        new LogContext(
            node.pe().number(),
            node::wake,
            size,
            () -> {
              throw new UnsupportedOperationException("this log needs no channel");
            });
    return segments.openEnd(context, node.pe()::nanoTime, contacts);
  }
}
