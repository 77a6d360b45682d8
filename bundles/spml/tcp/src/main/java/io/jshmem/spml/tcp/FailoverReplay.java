package io.jshmem.spml.tcp;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Finishes a stopped session's backlog over another route. It runs without the reactor's lock, as
 * that route may need it; nothing else touches the backlog meanwhile.
 */
final class FailoverReplay {
  private final SendBuffer log;
  private final Iterator<PendingRequest> questions;
  private final long ledger;
  private final Endpoint next;

  /** The words that were found, which the caller delivers under the lock. */
  private final Map<PendingRequest, Long> words = new LinkedHashMap<>();

  FailoverReplay(RetransmitQueue backlog, long ledger, Endpoint next) {
    this.log = backlog.log;
    this.questions = backlog.questions().iterator();
    this.ledger = ledger;
    this.next = next;
  }

  /** Returns the answers to the atomics. A blocking read is left to its caller to repeat. */
  Map<PendingRequest, Long> finish(Duration timeout) {
    long applied = ledger < 0 ? 0 : SessionState.seal(next, ledger, timeout);
    for (long at = log.start(); at < log.end(); at += Frame.bytes(log.longAt(at))) {
      boolean done = log.longAt(at + Frame.SEQUENCE) <= applied;
      if (Frame.kind(log.longAt(at)) >= Frame.GET) {
        ask(at, questions.next(), done);
      } else if (!done) {
        write(at);
        // Fences are not logged, so any frame may have had one after it.
        next.fence();
      }
    }
    next.quiet();
    return words;
  }

  private void write(long at) {
    long head = log.longAt(at);
    long offset = log.longAt(at + Frame.OFFSET);
    switch (Frame.kind(head)) {
      case Frame.PUT -> next.put(offset, log.copyOf(at + Frame.HEADER_BYTES, Frame.length(head)));
      case Frame.STORE -> next.store(offset, Frame.width(head), log.longAt(at + Frame.OPERAND));
      case Frame.UPDATE -> {
        requireAtomics();
        next.startAtomic(
            Frame.operation(head),
            offset,
            Frame.width(head),
            log.longAt(at + Frame.OPERAND),
            log.longAt(at + Frame.EXPECTED),
            null);
      }
      default -> next.wake(Frame.width(head) != 0);
    }
  }

  private void ask(long at, PendingRequest question, boolean done) {
    long head = log.longAt(at);
    long offset = log.longAt(at + Frame.OFFSET);
    if (Frame.kind(head) == Frame.FETCH && done) {
      words.put(question, next.load(SessionState.answerAt(ledger, Frame.slot(head)), Long.BYTES));
    } else if (Frame.kind(head) == Frame.FETCH) {
      requireAtomics();
      words.put(
          question,
          next.atomic(
              Frame.operation(head),
              offset,
              Frame.width(head),
              log.longAt(at + Frame.OPERAND),
              log.longAt(at + Frame.EXPECTED)));
    } else if (question.into != null && !question.blocking) {
      getAgain(offset, question.into.asSlice(question.intoOffset, question.length));
    }
  }

  private void getAgain(long offset, MemorySegment into) {
    try {
      next.get(offset, into);
    } catch (IllegalStateException e) {
      // Nobody can miss bytes whose arena the program has closed, so they cost no route.
      if (into.scope().isAlive()) {
        throw e;
      }
    }
  }

  private void requireAtomics() {
    if (!next.hasAtomics()) {
      throw new ShmemException("one is an atomic, and the new route has none; set atomic=basic");
    }
  }
}
