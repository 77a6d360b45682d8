package io.jshmem.management;

import io.jshmem.internal.AdminMailbox;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The commands in a Gogo shell, which finds them by the service's properties and calls them by
 * name.
 */
public final class ShellCommands {
  public static final Map<String, Object> PROPERTIES =
      Map.of(
          "osgi.command.scope",
          "jshmem",
          "osgi.command.function",
          new String[] {"ps", "top", "set", "evict", "backup"});

  private final Supplier<AdminCommands> commands;

  public ShellCommands(Supplier<AdminCommands> commands) {
    this.commands = commands;
  }

  /** Names the job that this container is in. */
  public String ps() {
    AdminMailbox.JobIdentity identity = commands.get().identity();
    return identity.id()
        + "  "
        + identity.name()
        + "  PE "
        + identity.pe()
        + " of "
        + identity.size();
  }

  /** Shows every PE, with {@code --json} for scripts. */
  public String top(String... options) {
    if (!Set.of("--json").containsAll(List.of(options))) {
      throw new IllegalArgumentException("top takes only --json");
    }
    return commands.get().top(options.length > 0);
  }

  /** Sets parameters. Gogo reads a bare {@code =} itself, so each is quoted: {@code 'spml=tcp'}. */
  public void set(String... assignments) {
    commands.get().set(List.of(assignments));
  }

  /** Removes a PE from the job. The operator must be certain that it has stopped. */
  public void evict(int pe) {
    commands.get().evict(pe);
  }

  /** Writes the named and replicated objects to a new file. */
  public void backup(String file) {
    commands.get().backup(Path.of(file).toAbsolutePath());
  }
}
