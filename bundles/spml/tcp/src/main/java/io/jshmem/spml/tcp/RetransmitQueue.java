package io.jshmem.spml.tcp;

import io.jshmem.spi.support.ProgressLock;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a source has issued and the target has not confirmed: the frames, and the questions among
 * them. Whatever a change needs is allocated before it, so that no error leaves a frame without its
 * question. Under the reactor's lock.
 */
final class RetransmitQueue {
  /** How many bytes may follow the last question, so that the log drains before it is full. */
  private static final int ASK_EVERY = 256 << 10;

  private static final int MOST_QUESTIONS = 1024;

  final SendBuffer log = new SendBuffer();
  private final ProgressLock.WaitSet changed;
  private @Nullable PendingRequest oldest;
  private @Nullable PendingRequest newest;
  private int questions;

  /** The log's end after the last question. */
  private long askedAt;

  /** The number of the last frame that is more than a sync. */
  private long lastOperation;

  private int nextSlot;
  private @Nullable PendingRequest undelivered;

  /** False only if a quiet would have nothing to do. Read without the lock. */
  private volatile boolean unsettled;

  RetransmitQueue(ProgressLock.WaitSet changed) {
    this.changed = changed;
  }

  boolean isUnsettled() {
    return unsettled;
  }

  long lastOperation() {
    return lastOperation;
  }

  boolean isComplete() {
    return log.released() >= lastOperation;
  }

  boolean awaitsAnswer() {
    return oldest != null;
  }

  List<PendingRequest> questions() {
    List<PendingRequest> all = new ArrayList<>();
    for (PendingRequest question = oldest; question != null; question = question.next) {
      all.add(question);
    }
    return all;
  }

  /** Returns whether a frame may be added now. A sync always fits after it. */
  boolean hasRoom(long head) {
    int kind = Frame.kind(head);
    return (kind < Frame.GET
            || questions < (kind == Frame.FETCH ? SessionState.SLOTS : MOST_QUESTIONS))
        && log.hasRoom(Frame.bytes(head) + Frame.HEADER_BYTES);
  }

  /** Returns the size to which the log should grow for a frame, or 0. */
  int growthFor(long head) {
    return log.growthFor(Frame.bytes(head) + Frame.HEADER_BYTES);
  }

  /** Returns a slot of the ledger whose last answer has arrived, given that there is room. */
  int freeSlot() {
    return nextSlot;
  }

  /** Adds a frame that has no answer, and whose body is in the log already. */
  void add(long head, long offset) {
    PendingRequest sync =
        log.end() + Frame.bytes(head) - askedAt >= ASK_EVERY ? PendingRequest.sync() : null;
    unsettle();
    lastOperation = log.append(head, offset);
    if (sync != null) {
      append(Frame.head(Frame.SYNC, 0), 0, sync);
    }
  }

  /** Adds a frame that has an answer, and whose body is in the log already. */
  PendingRequest ask(long head, long offset, PendingRequest question) {
    boolean takesSlot = Frame.kind(head) == Frame.FETCH;
    unsettle();
    append(head, offset, question);
    lastOperation = question.sequence;
    if (takesSlot) {
      nextSlot = (nextSlot + 1) % SessionState.SLOTS;
    }
    return question;
  }

  /** Makes sure that an answer will acknowledge all frames so far, or bring a sign of life. */
  void sync() {
    if (oldest == null || askedAt != log.end()) {
      append(Frame.head(Frame.SYNC, 0), 0, PendingRequest.sync());
    }
  }

  /** Delivers the answer whose header is here, and returns false if the rest of it is missing. */
  boolean deliver(ReceiveBuffer in) throws ProtocolException {
    PendingRequest question = oldest;
    long sequence = in.longAt(Response.SEQUENCE);
    long length = in.longAt(Response.LENGTH);
    if (question == null || sequence != question.sequence || length != question.length) {
      throw new ProtocolException(
          "an answer of " + length + " bytes to frame " + sequence + " was not asked for");
    }
    if (!in.has(Response.HEADER_BYTES + question.length)) {
      return false;
    }
    changed.signalAll();
    try {
      if (question.into != null) {
        in.copy(Response.HEADER_BYTES, question.into, question.intoOffset, question.length);
      } else if (question.length == Long.BYTES) {
        question.answer(in.longAt(Response.HEADER_BYTES));
      }
    } catch (RuntimeException | Error e) {
      // The program has closed the arena, most likely. That is no fault of this thread.
      question.failure = e;
      if (!question.blocking) {
        undelivered = question;
      }
    }
    question.answered = true;
    in.skip(Response.HEADER_BYTES + question.length);
    release(sequence);
    dropOldest(question);
    return true;
  }

  /** Drops the frames that the target says it has applied, up to the first that needs an answer. */
  void confirm(long applied) throws ProtocolException {
    if (applied < 0 || applied > log.last()) {
      throw new ProtocolException("frame " + applied + " was confirmed, but never sent");
    }
    changed.signalAll();
    while (oldest != null && oldest.isSync() && oldest.sequence <= applied) {
      dropOldest(oldest);
    }
    release(oldest == null ? applied : Math.min(applied, oldest.sequence - 1));
  }

  /** Keeps late answers out of the segment of a blocking get that this thread has given up. */
  void cancelBlockingGets() {
    for (PendingRequest question = oldest; question != null; question = question.next) {
      if (question.blocking && question.asker.equals(Thread.currentThread())) {
        question.into = null;
      }
    }
  }

  /** Drops all frames if they only wake or ask for a sign of life, which a closed PE can spare. */
  void dropCourtesies() throws ProtocolException {
    for (long at = log.start(); at < log.end(); at += Frame.bytes(log.longAt(at))) {
      int kind = Frame.kind(log.longAt(at));
      if (kind != Frame.WAKE && kind != Frame.SYNC) {
        return;
      }
    }
    confirm(log.last());
  }

  /**
   * Throws, once, what kept the answer to a non-blocking call from its place. Only the thread that
   * made the call is told: another may be in the middle of a lock's release, or of a swap.
   */
  void reportUndelivered() {
    PendingRequest question = undelivered;
    if (question != null) {
      undelivered = null;
      unsettled = !isComplete();
      if (question.asker.equals(Thread.currentThread())) {
        question.requireDelivered();
      }
    }
  }

  private void unsettle() {
    if (!unsettled) {
      unsettled = true;
    }
  }

  private void append(long head, long offset, PendingRequest question) {
    long end = log.end() + Frame.bytes(head);
    question.sequence = log.append(head, offset);
    if (newest == null) {
      oldest = question;
    } else {
      newest.next = question;
    }
    newest = question;
    questions++;
    askedAt = end;
  }

  private void dropOldest(PendingRequest question) {
    oldest = question.next;
    if (oldest == null) {
      newest = null;
    }
    question.next = null;
    questions--;
  }

  private void release(long sequence) {
    log.release(sequence);
    if (isComplete() && undelivered == null) {
      unsettled = false;
    }
  }
}
