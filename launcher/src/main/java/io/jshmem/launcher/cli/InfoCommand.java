package io.jshmem.launcher.cli;

import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.embed.ProcessHost;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "info",
    description =
        "Shows the components and whether they can run, and each parameter with its origin.",
    footer = {"%nExample:", "  jshmem info --config job.cfg -p memheap=buddy"})
final class InfoCommand implements Runnable {
  @Mixin private SettingOptions settings = new SettingOptions();

  @Override
  public void run() {
    settings.properties().forEach(System::setProperty);
    System.out.print(EmbeddedFelix.engine().describe(new ProcessHost()));
  }
}
