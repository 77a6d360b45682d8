package io.jshmem.itests.chaos;

import java.util.stream.Stream;

/** The kinds of harm. Those of the network need a job across hosts. */
enum Fault {
  KILL,
  KILL_TWO,
  KILL_WHILE_RETURNING,
  PAUSE,
  /** One host loses all others. */
  PARTITION,
  /** One host hears no other, or no other hears it. */
  ONE_WAY,
  /** Two hosts lose only each other. */
  CUT,
  /** One host no longer hears one other. */
  ONE_WAY_CUT,
  /** Nothing from other hosts reaches the ports on which one PE's transports listen. */
  DEAF,
  /** The same for the port of its log. */
  DEAF_LOG;

  static Stream<Fault> possible(boolean spansHosts) {
    return Stream.of(values()).filter(fault -> spansHosts || fault.compareTo(PAUSE) <= 0);
  }
}
