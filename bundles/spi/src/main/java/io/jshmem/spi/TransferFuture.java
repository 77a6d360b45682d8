package io.jshmem.spi;

import io.jshmem.Status;
import java.util.concurrent.CompletableFuture;

/**
 * A transfer as a future. A virtual thread waits for it, so the program's callbacks never run
 * inside the engine.
 */
final class TransferFuture extends CompletableFuture<Status> {
  private final Transfer transfer;

  TransferFuture(Transfer transfer) {
    this.transfer = transfer;
  }

  CompletableFuture<Status> start() {
    if (transfer.isOver()) {
      settle();
    } else {
      Thread.ofVirtual().name("jshmem-future").start(this::settle);
    }
    return this;
  }

  /**
   * Cancels the future only with the transfer, as a message that has been matched must not go
   * unnoticed.
   */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return transfer.cancel() && super.cancel(mayInterruptIfRunning);
  }

  private void settle() {
    try {
      transfer.awaitEnd(Patience.ENDLESS);
      complete(transfer.status());
    } catch (RuntimeException e) {
      completeExceptionally(e);
    }
  }
}
