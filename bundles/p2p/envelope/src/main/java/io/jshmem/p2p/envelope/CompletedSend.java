package io.jshmem.p2p.envelope;

import java.util.stream.IntStream;

/**
 * The request of a send that was written at once. It is small, as there may be millions a second.
 */
final class CompletedSend extends Transfer {
  CompletedSend(TransferDriver driver, int source, int tag, long bytes) {
    super(driver);
    complete(source, tag, bytes);
  }

  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  void detach(RuntimeException cause) {}

  @Override
  IntStream peers() {
    return IntStream.empty();
  }

  @Override
  public String describe() {
    return "a send that is finished";
  }
}
