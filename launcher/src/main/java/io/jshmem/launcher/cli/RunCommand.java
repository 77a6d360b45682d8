package io.jshmem.launcher.cli;

import io.jshmem.internal.Engine;
import io.jshmem.launcher.hosts.Placement;
import io.jshmem.launcher.hosts.RemoteProcessGroup;
import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.LaunchSpec;
import io.jshmem.launcher.run.Supervisor;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "run",
    description = "Runs a program on N PEs, of this host or of others.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  jshmem run -n 4 examples/WordCount.java README.md",
      "  jshmem run -n 2 -p memheap.size=2g -J -Xmx1g -cp app.jar com.example.Main",
      "  jshmem run --hosts node1:4,node2:4 examples/Hello.java",
      "  jshmem run -n 4 --debug 2 examples/Heat.java"
    })
final class RunCommand implements Callable<Integer> {
  @Option(
      names = "-n",
      paramLabel = "N",
      description =
          "The number of PEs, at most " + LaunchSpec.MOST_PES_ON_A_HOST + " on each host.")
  private @Nullable Integer pes;

  @Option(
      names = "--threads",
      description = "Runs the PEs as threads of one JVM, each with its own statics.")
  private boolean threads;

  @Option(
      names = "--strict",
      description =
          "Completes each operation as late as is allowed, so that a missing quiet or fence shows. Short for -p spml=strict.")
  private boolean strict;

  @Option(
      names = "--hosts",
      paramLabel = "HOST[:N],...",
      description =
          "Starts the PEs on these hosts, through ssh. Hosts with no number share what is left of -n, or get one each.")
  private @Nullable String hosts;

  @Option(
      names = "--ssh",
      paramLabel = "COMMAND",
      description = "What reaches a host (default: ${DEFAULT-VALUE}).")
  private String ssh = "ssh -T -o BatchMode=yes -o ServerAliveInterval=15";

  @Mixin private ProgramOptions program = new ProgramOptions();

  @Spec private CommandLine.Model.CommandSpec spec = CommandLine.Model.CommandSpec.create();

  @Override
  public Integer call() throws IOException, InterruptedException {
    return (hosts == null ? onThisHost() : acrossHosts(hosts)).run();
  }

  private Supervisor onThisHost() {
    if (pes == null) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "Missing required option: '-n=N', or --hosts");
    }
    LaunchSpec.requireRoomFor(pes);
    if (threads && pes > Engine.MOST_THREADS) {
      throw new LaunchException(
          "--threads takes at most %s PEs, not %s; start more as processes"
              .formatted(Engine.MOST_THREADS, pes));
    }
    Map<String, String> properties = program.properties();
    if (strict && properties.putIfAbsent("jshmem.spml", "strict") != null) {
      throw new LaunchException("--strict chooses the transport, so it cannot go with -p spml");
    }
    return new Supervisor(program.toSpec(pes, threads, properties));
  }

  private Supervisor acrossHosts(String list) {
    if (threads) {
      throw new LaunchException("--threads keeps a job in one JVM, so it cannot go with --hosts");
    }
    if (strict) {
      throw new LaunchException("--strict works on one host, so it cannot go with --hosts");
    }
    List<Placement> placements = Placement.parse(list, Optional.ofNullable(pes));
    int size = placements.stream().mapToInt(Placement::count).sum();
    return new Supervisor(
        new RemoteProcessGroup(
            program.toSpec(size, false, program.properties()),
            placements,
            ssh,
            program.given("bootstrap.hazelcast.members").isPresent()),
        size);
  }
}
