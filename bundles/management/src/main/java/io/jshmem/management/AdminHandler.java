package io.jshmem.management;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.util.Threads;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Serves the requests that the command line writes to this PE's {@link AdminMailbox}es. */
final class AdminHandler implements AutoCloseable {
  private final Map<AdminMailbox.Kind, AdminMailbox> mailboxes =
      new EnumMap<>(AdminMailbox.Kind.class);
  private final Set<AdminMailbox> busy = new HashSet<>();
  private final MemorySegment region;
  private final AdminCommands commands;
  private boolean closed;

  AdminHandler(MemorySegment region, AdminCommands commands) {
    this.commands = commands;
    this.region = region;
    for (AdminMailbox.Kind command : AdminMailbox.Kind.values()) {
      mailboxes.put(command, new AdminMailbox(region, command));
    }
    AdminMailbox.open(region, commands.identity());
  }

  /** Starts a thread for each waiting request. Does not block. */
  synchronized void poll() {
    mailboxes.forEach(
        (command, mailbox) -> {
          if (!closed && !busy.contains(mailbox)) {
            mailbox
                .poll()
                .ifPresent(
                    request -> {
                      Threads.named("jshmem-admin").start(() -> serve(command, mailbox, request));
                      busy.add(mailbox);
                    });
          }
        });
  }

  /** Stops touching the region, which may be unmapped afterwards. */
  @Override
  public synchronized void close() {
    closed = true;
    AdminMailbox.close(region);
  }

  private void serve(
      AdminMailbox.Kind command, AdminMailbox mailbox, AdminMailbox.Request request) {
    List<String> words = request.words();
    try {
      String text = "";
      switch (command) {
        case TOP -> text = commands.top(words.contains(AdminMailbox.JSON));
        case SET -> commands.set(words.subList(1, words.size()));
        case EVICT -> commands.evict(Integer.parseInt(words.get(1)));
        case BACKUP -> commands.backup(Path.of(words.get(1)));
      }
      answer(mailbox, request, true, text);
    } catch (RuntimeException e) {
      answer(mailbox, request, false, String.valueOf(e.getMessage()));
    }
  }

  private synchronized void answer(
      AdminMailbox mailbox, AdminMailbox.Request request, boolean done, String text) {
    busy.remove(mailbox);
    if (!closed) {
      mailbox.respond(request, done, text);
    }
  }
}
