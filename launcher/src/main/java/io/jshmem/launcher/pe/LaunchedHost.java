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
  private final Map<String, String> identity;

  /** Creates the host of a PE whose parameters say who it is. */
  LaunchedHost(LauncherLink link, int pe) {
    this(link, pe, Map.of());
  }

  LaunchedHost(LauncherLink link, Path folder, int pe, int size) {
    this(
        link,
        pe,
        Map.of(
            "job.pe",
            Integer.toString(pe),
            "job.size",
            Integer.toString(size),
            "bootstrap.local.directory",
            folder.toString()));
  }

  private LaunchedHost(LauncherLink link, int pe, Map<String, String> identity) {
    this.link = link;
    this.pe = pe;
    this.identity = identity;
  }

  @Override
  public Map<String, String> identity() {
    return identity;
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
  public void temporary(Path file) {
    link.temporary(file);
  }

  @Override
  public void exit(int status) {
    link.send(new LauncherMessage(Kind.GLOBAL_EXIT, status));
    super.exit(status);
  }
}
