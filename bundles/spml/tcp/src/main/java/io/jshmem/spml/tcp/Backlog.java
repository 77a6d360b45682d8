package io.jshmem.spml.tcp;

import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/**
 * What a source has issued and the target has not confirmed: the frames, and the questions among
 * them. Under the reactor's lock.
 */
final class Backlog {
  /** How many bytes may follow the last question, so that the log drains before it is full. */
  private static final int ASK_EVERY = 256 << 10;

  final FrameLog log = new FrameLog();

  private final ArrayDeque<Question> questions = new ArrayDeque<>(1);
  private final Condition changed;

  /** The log's end after the last question. */
  private long askedAt;

  /** The number of the last frame that is more than a sync. */
  private long lastOperation;

  private int nextSlot;
  private boolean stalled;
  private @Nullable RuntimeException undelivered;

  /** False only if a quiet would have nothing to do. Read without the lock. */
  private volatile boolean unsettled;

  Backlog(Condition changed) {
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
    return !questions.isEmpty();
  }

  /** Returns whether the next answer is here, and waits for the thread that owns its segment. */
  boolean isStalled() {
    return stalled;
  }

  boolean isStalledForThisThread() {
    return stalled && questions.getFirst().suitsThisThread();
  }

  List<Question> questions() {
    return List.copyOf(questions);
  }

  /** Returns whether a frame may be added now. A sync always fits after it. */
  boolean hasRoom(long head) {
    return (Frame.kind(head) < Frame.GET || questions.size() < Ledger.SLOTS)
        && log.makeRoom(Frame.bytes(head) + Frame.HEADER_BYTES);
  }

  /** Returns a slot of the ledger whose last answer has arrived, given that there is room. */
  int takeSlot() {
    nextSlot = (nextSlot + 1) % Ledger.SLOTS;
    return nextSlot;
  }

  /** Adds a frame whose body is in the log already, and returns its number. */
  long add(long head, long offset) {
    lastOperation = log.append(head, offset);
    if (!unsettled) {
      unsettled = true;
    }
    if (Frame.kind(head) < Frame.GET && log.end() - askedAt >= ASK_EVERY) {
      sync();
    }
    return lastOperation;
  }

  /** Notes that the frame just added has an answer. */
  Question expect(Question question) {
    questions.add(question);
    askedAt = log.end();
    return question;
  }

  /** Makes sure that an answer will acknowledge all frames so far, or bring a sign of life. */
  void sync() {
    if (questions.isEmpty() || askedAt != log.end()) {
      log.makeRoom(Frame.HEADER_BYTES);
      expect(Question.sync(log.append(Frame.head(Frame.SYNC, 0), 0)));
    }
  }

  /**
   * Delivers the answer whose header is here, and returns whether it could: the rest of it may be
   * missing, or it may {@linkplain #isStalled stall}.
   */
  boolean deliver(Inbox in) throws ProtocolException {
    Question question = questions.peek();
    long sequence = in.longAt(Answer.SEQUENCE);
    long length = in.longAt(Answer.LENGTH);
    if (question == null || sequence != question.sequence || length != question.length) {
      throw new ProtocolException(
          "an answer of " + length + " bytes to frame " + sequence + " was not asked for");
    }
    if (!in.has(Answer.HEADER_BYTES + question.length)) {
      return false;
    }
    changed.signalAll();
    stalled = !question.suitsThisThread();
    if (stalled) {
      return false;
    }
    try {
      if (question.into != null) {
        question.answered = true;
        in.copy(Answer.HEADER_BYTES, question.into, question.intoOffset, question.length);
      } else if (!question.isSync()) {
        question.answer(in.longAt(Answer.HEADER_BYTES));
      }
    } catch (RuntimeException e) {
      // The program has closed the arena. A blocking call finds that out by itself.
      if (!question.blocking) {
        undelivered = e;
      }
    }
    in.skip(Answer.HEADER_BYTES + question.length);
    questions.remove();
    release(sequence);
    return true;
  }

  /** Drops the frames that the target says it has applied, up to the first that needs an answer. */
  void confirm(long applied) throws ProtocolException {
    if (applied < 0 || applied > log.last()) {
      throw new ProtocolException("frame " + applied + " was confirmed, but never sent");
    }
    while (!questions.isEmpty()
        && questions.getFirst().isSync()
        && questions.getFirst().sequence <= applied) {
      questions.remove();
    }
    release(questions.isEmpty() ? applied : Math.min(applied, questions.getFirst().sequence - 1));
    changed.signalAll();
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

  /** Notes that the connection is gone, with whatever answers it held. */
  void disconnect() {
    stalled = false;
    log.rewind();
  }

  /** Throws, once, what kept the answer to a non-blocking call from its place. */
  void reportUndelivered() {
    RuntimeException failure = undelivered;
    if (failure != null) {
      undelivered = null;
      unsettled = !isComplete();
      throw failure;
    }
  }

  private void release(long sequence) {
    log.release(sequence);
    if (isComplete() && undelivered == null) {
      unsettled = false;
    }
  }
}
