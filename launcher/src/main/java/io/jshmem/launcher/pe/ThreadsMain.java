package io.jshmem.launcher.pe;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.internal.Providers;
import io.jshmem.internal.ShmemProvider;
import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.output.LineBuffer;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * The main class of the one process of {@code jshmem run --threads}. Arguments: the job's folder,
 * the program's class path, the job's size, whether to tag output, and then the program's own.
 */
public final class ThreadsMain {
  private ThreadsMain() {}

  public static void main(String[] args) throws MalformedURLException {
    Path folder = Path.of(args[0]);
    int size = Integer.parseInt(args[2]);
    EmbeddedFelix.storeIn(folder.resolve("felix"));
    LauncherLink link = LauncherLink.connect(folder, 0);
    List<URL> classPath = new ArrayList<>();
    for (String entry : args[1].split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toAbsolutePath().toUri().toURL());
    }
    List<ThreadPe> pes =
        IntStream.range(0, size)
            .mapToObj(pe -> new ThreadPe(pe, classPath, new LaunchedHost(link, folder, pe, size)))
            .toList();
    Providers.install(new CallersProvider());
    List<LineBuffer> buffers = PeStreams.install(size, Boolean.parseBoolean(args[3]));
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            link.fail(ThreadPe.current().map(ThreadPe::number).orElse(0), thread, failure));
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  awaitOthers(pes, link);
                  buffers.forEach(LineBuffer::close);
                },
                "jshmem-exit"));
    pes.forEach(pe -> pe.start(link, Arrays.copyOfRange(args, 4, args.length)));
  }

  /**
   * A PE that has closed its Shmem and calls {@code System.exit} means to end only itself. The JVM
   * will end all the same, but not before the others are done or have made that call too.
   */
  private static void awaitOthers(List<ThreadPe> pes, LauncherLink link) {
    while (!link.hasEndedJob()
        && pes.stream().anyMatch(ThreadPe::isExiting)
        && pes.stream().filter(ThreadPe::isExiting).allMatch(ThreadPe::hasLeft)
        && !pes.stream().allMatch(pe -> pe.isDone() || pe.isExiting())) {
      LockSupport.parkNanos(10_000_000);
    }
  }

  private static final class CallersProvider implements ShmemProvider {
    @Override
    public Shmem init() {
      return provider().init();
    }

    @Override
    public boolean isInitialized() {
      return provider().isInitialized();
    }

    @Override
    public void runThreads(int pes, Map<String, String> parameters, PeBody body) {
      provider().runThreads(pes, parameters, body);
    }

    private static ShmemProvider provider() {
      return ThreadPe.current()
          .orElseThrow(
              () ->
                  new IllegalStateException(
                      "this thread belongs to no PE, and runs none of the program's classes"))
          .provider();
    }
  }
}
