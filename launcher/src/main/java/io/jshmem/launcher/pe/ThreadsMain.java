package io.jshmem.launcher.pe;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.ShmemProvider;
import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.embed.ExitInterceptor;
import io.jshmem.launcher.output.LineBuffer;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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
    ShmemProvider.install(new CallersProvider());
    List<LineBuffer> buffers = PeStreams.install(size, Boolean.parseBoolean(args[3]));
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            link.fail(ThreadPe.current().map(ThreadPe::number).orElse(0), thread, failure));
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> buffers.forEach(LineBuffer::close), "jshmem-flush"));
    CompletableFuture<?> allDone =
        CompletableFuture.allOf(
            pes.stream().map(ThreadPe::done).toArray(CompletableFuture<?>[]::new));
    ExitInterceptor.listen(
        status ->
            ThreadPe.current()
                .filter(_ -> !link.hasEndedJob())
                .ifPresent(pe -> pe.onExit(status, link, allDone)));
    pes.forEach(pe -> pe.start(link, Arrays.copyOfRange(args, 4, args.length)));
    allDone.join();
    // A PE that called System.exit may have left threads running, which must end too.
    System.exit(0);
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
