package io.jshmem.launcher.cli;

import io.jshmem.Shmem;
import io.jshmem.StartupException;
import io.jshmem.launcher.limits.LimitDiagnosis;
import io.jshmem.launcher.run.LaunchException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code jshmem} command. */
@Command(
    name = "jshmem",
    description = "OpenSHMEM for the JVM.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    footer = {"%nExamples:", "  jshmem run -n 4 examples/Hello.java", "  jshmem run --help"})
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          RunCommand.class,
          ExecCommand.class,
          InfoCommand.class,
          PsCommand.class,
          TopCommand.class,
          SetCommand.class,
          EvictCommand.class,
          BackupCommand.class,
          RestoreCommand.class,
          SalvageCommand.class,
          BenchCommand.class,
          DoctorCommand.class,
          CompletionCommand.class,
          AgentCommand.class);

  private Main() {}

  public static void main(String[] args) {
    CommandLine commands = parserFor(args);
    try {
      System.exit(commands.execute(args));
    } catch (VirtualMachineError | LinkageError e) {
      report("the launcher failed: " + e, e, commands);
      System.exit(1);
    }
  }

  static CommandLine parserFor(String[] args) {
    CommandLine commands = new CommandLine(new Main());
    needed(args).forEach(commands::addSubcommand);
    // What follows a program's name is the program's, untouched.
    commands
        .getSubcommands()
        .forEach((name, command) -> command.setStopAtPositional(name.matches("run|exec")));
    return commands
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(Main::reportUsage)
        .setExecutionExceptionHandler(Main::reportFailure);
  }

  /**
   * Returns just the subcommand that was named, since reading the options of all of them would slow
   * every job's start. Help and completion need all.
   */
  private static List<Class<?>> needed(String[] args) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(
                command ->
                    args.length > 0 && command.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    return named.isEmpty() || named.contains(CompletionCommand.class) ? COMMANDS : named;
  }

  private static int reportUsage(CommandLine.ParameterException fault, String[] args) {
    CommandLine command = fault.getCommandLine();
    command.getErr().println("jshmem: " + fault.getMessage());
    CommandLine.UnmatchedArgumentException.printSuggestions(fault, command.getErr());
    command.getErr().println("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
    return CommandLine.ExitCode.USAGE;
  }

  private static int reportFailure(
      Exception failure, CommandLine command, CommandLine.ParseResult parsed) throws Exception {
    if (failure instanceof LaunchException || failure instanceof StartupException) {
      report(String.valueOf(failure.getMessage()), failure, command);
    } else if (failure instanceof IOException || failure instanceof UncheckedIOException) {
      report("cannot start the job: " + failure, failure, command);
    } else {
      throw failure;
    }
    return 1;
  }

  private static void report(String message, Throwable failure, CommandLine command) {
    command.getErr().println("jshmem: " + new LimitDiagnosis().explain(message, failure));
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {Shmem.libraryVersion()};
    }
  }
}
