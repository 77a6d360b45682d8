package io.jshmem.launcher.pe;

import io.jshmem.ShmemProvider;
import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.embed.EmbeddedProvider;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The main class of a process that the launcher starts. Arguments: the job's folder, the PE's
 * number, the job's size or {@link #SIZE_FROM_PARAMETERS}, and then the program's own.
 */
public final class PeMain {
  /** In place of the size: another launcher started the job, and the folder is this PE's alone. */
  public static final int SIZE_FROM_PARAMETERS = 0;

  private PeMain() {}

  public static void main(String[] args) {
    Path folder = Path.of(args[0]);
    int pe = Integer.parseInt(args[1]);
    int size = Integer.parseInt(args[2]);
    EmbeddedFelix.storeIn(folder.resolve("felix-" + pe));
    LauncherLink link = LauncherLink.connect(folder, pe);
    if (pe == 0 && Boolean.getBoolean(RemoteInput.PROPERTY)) {
      RemoteInput.install(link);
    }
    EmbeddedProvider provider = new EmbeddedProvider(new LaunchedHost(link, folder, pe, size));
    ShmemProvider.install(provider);
    link.reportWaitsAtExit(pe, provider);
    // A failure on any thread ends the PE, since other PEs may be waiting for that thread's work.
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> link.fail(pe, thread, failure));
    try {
      MainMethod.find(link.mainClasses(), ClassLoader.getSystemClassLoader())
          .invoke(Arrays.copyOfRange(args, 3, args.length));
    } catch (Throwable failure) {
      link.fail(pe, Thread.currentThread(), failure);
    }
    leaveAtExit(provider);
  }

  /**
   * A program that simply ends has left the job in good order, whether or not it closed its Shmem.
   */
  private static void leaveAtExit(EmbeddedProvider provider) {
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(provider::leave, "jshmem-leave"));
    } catch (IllegalStateException e) {
      // The JVM is ending already, for another reason.
    }
  }
}
