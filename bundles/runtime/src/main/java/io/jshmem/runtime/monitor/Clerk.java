package io.jshmem.runtime.monitor;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.wait.Threads;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Answers what the command line leaves at this PE's {@link AdminMailbox}s. */
public final class Clerk implements AutoCloseable {
  private final Map<AdminMailbox.Kind, AdminMailbox> mailboxes =
      new EnumMap<>(AdminMailbox.Kind.class);
  private final Set<AdminMailbox> busy = new HashSet<>();
  private final MemorySegment region;
  private final Console console;
  private boolean closed;

  public Clerk(MemorySegment region, Console console) {
    this.console = console;
    this.region = region;
    for (AdminMailbox.Kind command : AdminMailbox.Kind.values()) {
      mailboxes.put(command, new AdminMailbox(region, command));
    }
    AdminMailbox.open(region, console.identity());
  }

  /** Takes up the questions that are waiting. Does not block. */
  public synchronized void look() {
    mailboxes.forEach(
        (command, mailbox) -> {
          if (!closed && !busy.contains(mailbox)) {
            mailbox
                .poll()
                .ifPresent(
                    question -> {
                      Threads.named("jshmem-clerk").start(() -> serve(command, mailbox, question));
                      busy.add(mailbox);
                    });
          }
        });
  }

  /** The region may be unmapped afterwards. */
  @Override
  public synchronized void close() {
    closed = true;
    AdminMailbox.close(region);
  }

  private void serve(
      AdminMailbox.Kind command, AdminMailbox mailbox, AdminMailbox.Request question) {
    List<String> words = question.words();
    try {
      switch (command) {
        case TOP -> answer(mailbox, question, true, console.top(words.contains(AdminMailbox.JSON)));
        case SET -> {
          console.set(words.subList(1, words.size()));
          answer(mailbox, question, true, "");
        }
        case EVICT -> {
          console.evict(Integer.parseInt(words.get(1)));
          answer(mailbox, question, true, "");
        }
      }
    } catch (RuntimeException e) {
      answer(mailbox, question, false, String.valueOf(e.getMessage()));
    }
  }

  private synchronized void answer(
      AdminMailbox mailbox, AdminMailbox.Request question, boolean done, String text) {
    busy.remove(mailbox);
    if (!closed) {
      mailbox.respond(question, done, text);
    }
  }
}
