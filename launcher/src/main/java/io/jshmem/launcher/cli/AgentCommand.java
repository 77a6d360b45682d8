package io.jshmem.launcher.cli;

import io.jshmem.launcher.hosts.Agent;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** What {@code jshmem run --hosts} starts on each host. Not for users. */
@Command(name = "agent", hidden = true)
final class AgentCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException, InterruptedException {
    Agent.serve();
    return 0;
  }
}
