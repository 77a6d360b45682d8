package io.jshmem.p2p.envelope;

import io.jshmem.spi.Waits;

/**
 * The request of a send that was written at once. It is as small as can be, for there may be
 * millions a second.
 */
final class Sent extends Transfer {
  Sent(Waits waits, int source, int tag, long bytes) {
    super(waits);
    complete(source, tag, bytes);
  }

  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  public String describe() {
    return "a send that is finished";
  }

  @Override
  protected void poll() {}

  @Override
  protected void exclusively(Runnable action) {
    action.run();
  }
}
