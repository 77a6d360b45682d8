package io.jshmem.p2p.envelope;

import io.jshmem.Messages;
import io.jshmem.Request;
import io.jshmem.ShmemException;
import io.jshmem.spi.Deadline;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The request of something that is no message, like MPI's generalized request. */
final class TrackedWork extends Transfer {
  private static final int YIELDS = 200;

  private final int me;
  private final String description;

  TrackedWork(TransferDriver driver, int me, String description) {
    super(driver);
    this.me = me;
    this.description = description;
  }

  Request finishWith(CompletableFuture<?> work) {
    var _ = work.whenComplete((_, thrown) -> driver.engineLock().run(() -> end(thrown)));
    return this;
  }

  @Override
  public boolean cancel() {
    return false;
  }

  /** Spinning would keep the thread that does the work from this core. */
  @Override
  boolean awaitBriefly(Deadline deadline) {
    for (int turn = 0; turn < YIELDS && !isOver() && !deadline.hasExpired(); turn++) {
      Thread.yield();
    }
    return isOver();
  }

  @Override
  void detach(RuntimeException cause) {
    fail(cause);
  }

  @Override
  IntStream peers() {
    return IntStream.of(me);
  }

  @Override
  public String describe() {
    return description;
  }

  private void end(@Nullable Throwable thrown) {
    if (thrown == null) {
      complete(Messages.ANY_SOURCE, Messages.ANY_TAG, 0);
    } else {
      fail(
          thrown instanceof RuntimeException cause
              ? cause
              : new ShmemException(description + " failed", thrown));
    }
  }
}
