package io.jshmem.launcher.cli;

import io.jshmem.launcher.doctor.Doctor;
import io.jshmem.launcher.doctor.Finding;
import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.embed.ProcessHost;
import io.jshmem.launcher.run.LaunchSpec;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = "Checks this machine and the settings, and says how to mend what is amiss.",
    sortOptions = false,
    footer = {"%nExamples:", "  jshmem doctor", "  jshmem doctor -n 16 -p memheap.size=2g"})
final class DoctorCommand implements Callable<Integer> {
  @Option(
      names = "-n",
      paramLabel = "N",
      description = "The number of PEs that this host is to run (default: ${DEFAULT-VALUE}).")
  private int pes = 2;

  @Mixin private SettingOptions settings = new SettingOptions();

  @Override
  public Integer call() throws IOException {
    LaunchSpec.requireRoomFor(pes);
    settings.properties().forEach(System::setProperty);
    // Otherwise rdma would not look for UCX on a machine without a device.
    System.setProperty("jshmem.spml", "rdma");
    List<Finding> findings =
        new Doctor(EmbeddedFelix.engine().needs(new ProcessHost()), pes).examine();
    for (Finding finding : findings) {
      String level = finding.level().name().toLowerCase(Locale.ROOT);
      System.out.printf("%-5s %s: %s%n", level, finding.subject(), finding.state());
      if (!finding.remedy().isEmpty()) {
        System.out.println("      To mend: " + finding.remedy());
      }
    }
    return findings.stream().anyMatch(finding -> finding.level() == Finding.Level.FAULT) ? 1 : 0;
  }
}
