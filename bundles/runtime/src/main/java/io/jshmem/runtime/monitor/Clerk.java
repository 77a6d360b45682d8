package io.jshmem.runtime.monitor;

import io.jshmem.internal.Desk;
import io.jshmem.runtime.wait.Threads;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Answers what the command line leaves at this PE's {@link Desk}s. */
public final class Clerk implements AutoCloseable {
  private final Map<Desk.Command, Desk> desks = new EnumMap<>(Desk.Command.class);
  private final Set<Desk> busy = new HashSet<>();
  private final MemorySegment region;
  private final Console console;
  private boolean closed;

  public Clerk(MemorySegment region, Console console) {
    this.console = console;
    this.region = region;
    for (Desk.Command command : Desk.Command.values()) {
      desks.put(command, new Desk(region, command));
    }
    Desk.open(region, console.plate());
  }

  /** Takes up the questions that are waiting. Does not block. */
  public synchronized void look() {
    desks.forEach(
        (command, desk) -> {
          if (!closed && !busy.contains(desk)) {
            desk.question()
                .ifPresent(
                    question -> {
                      Threads.named("jshmem-clerk").start(() -> serve(command, desk, question));
                      busy.add(desk);
                    });
          }
        });
  }

  /** The region may be unmapped afterwards. */
  @Override
  public synchronized void close() {
    closed = true;
    Desk.close(region);
  }

  private void serve(Desk.Command command, Desk desk, Desk.Question question) {
    List<String> words = question.words();
    try {
      switch (command) {
        case TOP -> answer(desk, question, true, console.top(words.contains(Desk.JSON)));
        case SET -> {
          console.set(words.subList(1, words.size()));
          answer(desk, question, true, "");
        }
        case EVICT -> {
          console.evict(Integer.parseInt(words.get(1)));
          answer(desk, question, true, "");
        }
      }
    } catch (RuntimeException e) {
      answer(desk, question, false, String.valueOf(e.getMessage()));
    }
  }

  private synchronized void answer(Desk desk, Desk.Question question, boolean done, String text) {
    busy.remove(desk);
    if (!closed) {
      desk.answer(question, done, text);
    }
  }
}
