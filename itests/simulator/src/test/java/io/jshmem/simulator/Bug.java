package io.jshmem.simulator;

import io.jshmem.control.Effects;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.StateMachine;

/** A fault that a test plants around the real code, to show that the simulator finds it. */
interface Bug {
  Bug NONE = new Bug() {};

  /** Returns the state machine as a node's end of the log sees it. */
  default StateMachine wrap(StateMachine machine, Node node) {
    return machine;
  }

  /** Returns the PE as its control node sees it. */
  default Effects wrap(Effects effects, Node node) {
    return effects;
  }

  /** Writes a record of a node's journal, before that is acknowledged. */
  default void write(Runnable record, Node node) {
    record.run();
  }

  default boolean hasLease(Node node) {
    return node.control().lease().isValid();
  }

  default long requestRead(Consensus log) {
    return log.requestRead();
  }
}
