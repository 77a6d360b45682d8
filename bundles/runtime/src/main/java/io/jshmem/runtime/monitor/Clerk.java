package io.jshmem.runtime.monitor;

import io.jshmem.internal.Desk;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Answers what {@code jshmem top} and {@code jshmem set} leave at this PE's {@link Desk}. */
public final class Clerk implements AutoCloseable {
  private final Desk desk;
  private final Console console;
  private boolean busy;
  private boolean closed;

  public Clerk(MemorySegment region, Console console) {
    this.desk = new Desk(region);
    this.console = console;
    desk.open(console.plate());
  }

  /** Takes up a question, if one is waiting. Does not block. */
  public synchronized void look() {
    if (!busy && !closed) {
      desk.question()
          .ifPresent(
              question -> {
                busy = true;
                Thread.ofVirtual().name("jshmem-clerk").start(() -> serve(question));
              });
    }
  }

  /** The region may be unmapped afterwards. */
  @Override
  public synchronized void close() {
    closed = true;
    desk.close();
  }

  private void serve(Desk.Question question) {
    List<String> words = question.words();
    try {
      switch (words.getFirst()) {
        case Desk.TOP -> answer(question, true, console.top(words.contains(Desk.JSON)));
        case Desk.SET -> {
          console.set(words.subList(1, words.size()));
          answer(question, true, "");
        }
        default ->
            answer(
                question, false, "this job's version of jshmem has no command " + words.getFirst());
      }
    } catch (RuntimeException e) {
      answer(question, false, String.valueOf(e.getMessage()));
    }
  }

  private synchronized void answer(Desk.Question question, boolean done, String text) {
    busy = false;
    if (!closed) {
      desk.answer(question, done, text);
    }
  }
}
