package io.jshmem.launcher.cli;

import io.jshmem.launcher.admin.RunningJob;
import java.util.Locale;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
    name = "ps",
    description = "Lists your jobs that have PEs on this host.",
    footer = {"%nExample:", "  jshmem ps"})
final class PsCommand implements Runnable {
  private static final String ROW = "%-8s  %-20s  %5s  %s%n";

  @Override
  public void run() {
    System.out.printf(Locale.ROOT, ROW, "ID", "NAME", "PES", "PROCESSES HERE");
    for (RunningJob job : RunningJob.all()) {
      String name = job.name().replaceAll("\\p{C}", "?");
      String pids = job.pids().stream().map(String::valueOf).collect(Collectors.joining(" "));
      System.out.printf(Locale.ROOT, ROW, job.id(), name, job.size(), pids);
    }
  }
}
