package io.jshmem.launcher.pe;

import io.jshmem.launcher.embed.ProcessHost;
import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.nio.file.Path;
import java.util.Map;

/** The host of a PE that the launcher has started. It reports the PE's events to the launcher. */
final class LaunchedHost extends ProcessHost {
  private final LauncherLink link;
  private final int pe;
  private final Path folder;
  private final int size;

  LaunchedHost(LauncherLink link, Path folder, int pe, int size) {
    this.link = link;
    this.folder = folder;
    this.pe = pe;
    this.size = size;
  }

  @Override
  public Map<String, String> identity() {
    return size == PeMain.SIZE_FROM_PARAMETERS
        ? Map.of()
        : Map.ofEntries(
            Map.entry("job.pe", Integer.toString(pe)),
            Map.entry("job.size", Integer.toString(size)),
            Map.entry("bootstrap.local.directory", folder.toString()));
  }

  @Override
  public void joining() {
    link.send(new LauncherMessage(Kind.JOINING, pe));
  }

  @Override
  public void faultTolerant() {
    link.send(new LauncherMessage(Kind.FAULT_TOLERANT, pe));
  }

  @Override
  public void deadlocked(String report) {
    link.send(new LauncherMessage(Kind.DEADLOCK, pe, report));
  }

  @Override
  public void temporary(Path file) {
    link.temporary(file);
  }

  @Override
  public void exit(int status) {
    link.send(new LauncherMessage(Kind.GLOBAL_EXIT, status));
    super.exit(status);
  }
}
