package io.jshmem.testkit;

import io.jshmem.spi.Window;

/** How a PE's writes reach the other PEs. Its own region is always mapped. */
public enum Delivery {
  /** Every region is mapped, as on one host. */
  MAPPED,

  /**
   * No other region is mapped. Puts land late and in any order that {@link Window} allows, and gets
   * and atomics overtake them.
   */
  DELAYED
}
