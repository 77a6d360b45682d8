package io.jshmem.itests.jakarta;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example, started by its own command. */
final class RateLimitIT {
  private static final int LIMIT = 100;
  private static final int REQUESTS = 400;
  private static final int CLIENTS = 16;

  /** The first minute's requests may come late in it, as the servers are still warming up. */
  private static final Duration BETWEEN_MINUTES = Duration.ofSeconds(40);

  /** When each of a minute's numbers was given out. */
  private final Map<String, List<Duration>> admittedAt = new ConcurrentHashMap<>();

  @Test
  void twoServersTogetherAdmitExactlyTheLimitWhileEachInTurnIsKilled(@TempDir Path temporary)
      throws Exception {
    int[] ports = Loopback.freePorts();
    ProcessBuilder command =
        new ProcessBuilder(Example.FOLDER.resolve("run").toString(), "" + ports[0], "" + ports[1]);
    command.environment().put("TMPDIR", temporary.toString());
    command.environment().put("JDK_JAVA_OPTIONS", Example.QUICK_START);
    Process script = command.redirectErrorStream(true).start();
    List<ProcessHandle> servers;
    try {
      Output output = new Output(script);
      output.await(0, "Ready.");
      for (int port : ports) {
        assertThat(Loopback.get(port, "/health/ready").body())
            .startsWith("{\"status\":\"UP\"")
            .contains("jshmem/rate-limit");
      }
      checkMinute(ports);
      killUnderLoad(output, ports, 0);
      killUnderLoad(output, ports, 1);
      servers = script.descendants().toList();
    } catch (AssertionError | IOException e) {
      throw new AssertionError(e + "\n" + lastWords(script, temporary), e);
    } finally {
      stop(script);
    }
    assertThat(script.exitValue()).isEqualTo(143);
    assertThat(servers).noneMatch(ProcessHandle::isAlive);
    assertThat(temporary).isEmptyDirectory();
  }

  /** The other server must neither fail a request nor admit one before the minute is over. */
  private void killUnderLoad(Output output, int[] ports, int victim) throws Exception {
    String line = output.await(0, ":" + ports[victim] + "/");
    int mark = output.mark();
    AtomicBoolean isOver = new AtomicBoolean();
    Callable<Void> client =
        () -> {
          while (!isOver.get()) {
            assertThat(hello(ports[1 - victim]).statusCode()).isIn(200, 429);
            Thread.sleep(100);
          }
          return null;
        };
    try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
      List<Future<Void>> load =
          Stream.generate(() -> clients.submit(client)).limit(CLIENTS).toList();
      try {
        ProcessHandle.of(Long.parseLong(line.split(" ", -1)[1])).orElseThrow().destroyForcibly();
        output.await(mark, "Server " + victim + " has ended");
        output.await(mark, "serves");
        assertThat(flood(ports)).allMatch(one -> Set.of(200, 429).contains(one.statusCode()));
      } finally {
        isOver.set(true);
      }
      for (Future<Void> one : load) {
        one.get();
      }
    }
    // A slow restart outlasts a minute. No number may be given out twice within one.
    assertThat(admittedAt.values())
        .allSatisfy(
            times -> {
              List<Duration> sorted = times.stream().sorted().toList();
              for (int i = 1; i < sorted.size(); i++) {
                assertThat(sorted.get(i).minus(sorted.get(i - 1))).isGreaterThan(BETWEEN_MINUTES);
              }
            });
  }

  private void checkMinute(int[] ports) throws Exception {
    // One each first, so that neither is still warming up while the other uses up the limit.
    assertThat(hello(ports[1]).body()).startsWith("request 1 of 100, served by PE ");
    assertThat(hello(ports[0]).body()).startsWith("request 2 of 100, served by PE ");
    List<HttpResponse<String>> responses = flood(ports);
    List<String> admitted =
        responses.stream().filter(one -> one.statusCode() == 200).map(HttpResponse::body).toList();
    assertThat(admitted.stream().map(body -> Integer.parseInt(body.split(" ", -1)[1])).sorted())
        .containsExactlyElementsOf(IntStream.rangeClosed(3, LIMIT).boxed().toList());
    assertThat(admitted)
        .anyMatch(body -> body.endsWith("PE 0\n"))
        .anyMatch(body -> body.endsWith("PE 1\n"));
    assertThat(responses)
        .filteredOn(one -> one.statusCode() == 429)
        .hasSize(REQUESTS - admitted.size())
        .allSatisfy(one -> assertThat(secondsLeft(one)).isBetween(1L, 60L));
  }

  private List<HttpResponse<String>> flood(int[] ports) throws InterruptedException {
    List<Callable<HttpResponse<String>>> requests =
        IntStream.range(0, REQUESTS)
            .<Callable<HttpResponse<String>>>mapToObj(i -> () -> hello(ports[i % 2]))
            .toList();
    try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
      return clients.invokeAll(requests).stream().map(Future::resultNow).toList();
    }
  }

  private HttpResponse<String> hello(int port) throws Exception {
    HttpResponse<String> response = Loopback.get(port, "/rate-limit/hello");
    if (response.statusCode() == 200) {
      admittedAt
          .computeIfAbsent(response.body().split(" ", -1)[1], _ -> new CopyOnWriteArrayList<>())
          .add(Duration.ofNanos(System.nanoTime()));
    }
    return response;
  }

  /**
   * Returns the servers' logs, which the script deletes as it stops, with their threads' stacks.
   */
  private static String lastWords(Process script, Path temporary) throws Exception {
    StringBuilder words = new StringBuilder();
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    for (ProcessHandle child : script.children().toList()) {
      if (child.info().command().orElse("").endsWith("/java")) {
        new ProcessBuilder(jcmd, "" + child.pid(), "Thread.print")
            .redirectErrorStream(true)
            .start()
            .inputReader()
            .lines()
            .forEach(line -> words.append(line).append('\n'));
      }
    }
    try (Stream<Path> files = Files.walk(temporary, 2)) {
      for (Path log : files.filter(file -> file.toString().endsWith(".log")).toList()) {
        words.append(log.getFileName()).append(":\n").append(Files.readString(log));
      }
    }
    return words.toString();
  }

  private static void stop(Process script) throws InterruptedException {
    script.toHandle().destroy();
    if (!script.waitFor(Duration.ofSeconds(30))) {
      script.descendants().forEach(ProcessHandle::destroyForcibly);
      script.destroyForcibly().waitFor();
    }
  }

  private static long secondsLeft(HttpResponse<String> refusal) {
    return refusal.headers().firstValueAsLong("Retry-After").orElseThrow();
  }
}
