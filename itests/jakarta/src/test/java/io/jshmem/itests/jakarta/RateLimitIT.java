package io.jshmem.itests.jakarta;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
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

  @Test
  void twoServersTogetherAdmitExactlyTheLimitBeforeAndAfterOneIsKilled(@TempDir Path temporary)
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
      killUnderLoad(output, ports);
      awaitNewMinute(ports[0]);
      checkMinute(ports);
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

  /** Kills the server that has the count. The other then admits a limit of its own. */
  private static void killUnderLoad(Output output, int[] ports) throws Exception {
    String home = output.await(0, ":" + ports[0] + "/");
    int mark = output.mark();
    AtomicBoolean isOver = new AtomicBoolean();
    Callable<Void> client =
        () -> {
          while (!isOver.get()) {
            assertThat(hello(ports[1]).statusCode()).isIn(200, 429);
            Thread.sleep(100);
          }
          return null;
        };
    try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
      List<Future<Void>> load =
          Stream.generate(() -> clients.submit(client)).limit(CLIENTS).toList();
      try {
        assertThat(hello(ports[0]).statusCode()).isEqualTo(429);
        ProcessHandle.of(Long.parseLong(home.split(" ", -1)[1])).orElseThrow().destroyForcibly();
        output.await(mark, "Server 0 has ended");
        while (!Loopback.get(ports[1], "/health/ready").body().contains("failed")) {
          Thread.sleep(20);
        }
        assertThat(flood(new int[] {ports[1], ports[1]}))
            .allMatch(one -> Set.of(200, 429).contains(one.statusCode()));
        output.await(mark, "serves");
      } finally {
        isOver.set(true);
      }
      for (Future<Void> one : load) {
        one.get();
      }
    }
  }

  /** A slow restart outlasts the first minute, and then the load has begun another. */
  private static void awaitNewMinute(int port) throws Exception {
    HttpResponse<String> response;
    do {
      response = hello(port);
    } while (response.statusCode() == 200);
    Thread.sleep(Duration.ofSeconds(secondsLeft(response)));
  }

  private static void checkMinute(int[] ports) throws Exception {
    // One each first, so that neither is still warming up while the other uses up the limit.
    assertThat(hello(ports[1]).body()).isEqualTo("request 1 of 100, served by PE 1\n");
    assertThat(hello(ports[0]).body()).isEqualTo("request 2 of 100, served by PE 0\n");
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

  private static List<HttpResponse<String>> flood(int[] ports) throws InterruptedException {
    List<Callable<HttpResponse<String>>> requests =
        IntStream.range(0, REQUESTS)
            .<Callable<HttpResponse<String>>>mapToObj(i -> () -> hello(ports[i % 2]))
            .toList();
    try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
      return clients.invokeAll(requests).stream().map(Future::resultNow).toList();
    }
  }

  private static HttpResponse<String> hello(int port) throws Exception {
    return Loopback.get(port, "/rate-limit/hello");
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
