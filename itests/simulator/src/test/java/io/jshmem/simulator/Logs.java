package io.jshmem.simulator;

import io.jshmem.spi.Consensus;
import java.util.List;

/** Opens the ends of one run's log: a real {@code consensus} component, on a simulated medium. */
interface Logs {
  /** Opens a node's end. A founder has no contacts. */
  Consensus open(Node node, List<String> contacts);

  /** Learns that a node has closed its end, or was killed. */
  default void onEnd(Node node) {}
}
