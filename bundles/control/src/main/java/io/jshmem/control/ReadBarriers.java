package io.jshmem.control;

import io.jshmem.spi.Consensus;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Tells a reader when this PE has applied all that was committed before it asked, so that what it
 * then reads from the state is linearizable.
 */
final class ReadBarriers {
  /** After this long a read goes through the log, which works wherever a write does. */
  private static final int LONGEST_TICKS = 3;

  private record Read(long number, long tick, CompletableFuture<byte[]> done) {}

  private static final byte[] NOTHING = {};

  private final Consensus consensus;
  private final Proposer proposer;
  private final Queue<Read> waiting = new ArrayDeque<>();
  private long ticks;

  ReadBarriers(Consensus consensus, Proposer proposer) {
    this.consensus = consensus;
    this.proposer = proposer;
  }

  CompletableFuture<?> add() {
    long number = consensus.requestRead();
    if (number == Long.MAX_VALUE) {
      return proposer.request(new Command.Barrier());
    }
    Read read = new Read(number, ticks, new CompletableFuture<>());
    waiting.add(read);
    return read.done;
  }

  void complete() {
    while (!waiting.isEmpty() && waiting.element().number <= consensus.completedRead()) {
      waiting.remove().done.complete(NOTHING);
    }
  }

  void tick() {
    if (++ticks - (waiting.isEmpty() ? ticks : waiting.element().tick) >= LONGEST_TICKS) {
      sendThroughLog();
    }
  }

  /** Also makes the reads fail with the proposer's cause, once that has closed. */
  void sendThroughLog() {
    List<Read> reads = List.copyOf(waiting);
    waiting.clear();
    var _ =
        proposer
            .request(new Command.Barrier())
            .whenComplete(
                (reply, failure) ->
                    reads.forEach(
                        read -> {
                          var _ =
                              failure == null
                                  ? read.done.complete(reply)
                                  : read.done.completeExceptionally(failure);
                        }));
  }
}
