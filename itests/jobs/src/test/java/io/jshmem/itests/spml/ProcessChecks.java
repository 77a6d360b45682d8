package io.jshmem.itests.spml;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** What the rdma bundle takes from its process, and gives back. */
public final class ProcessChecks extends Checks {
  /** For {@link Checks#main}. */
  public ProcessChecks() {}

  public void aHundredReloadsLeaveNoThreadDescriptorOrClassLoader() throws Exception {
    MemorySegment memory = allocate(1 << 16);
    List<WeakReference<ClassLoader>> loaders = new ArrayList<>(List.of(useOnce(memory)));
    int descriptors = entries("fd").size();
    for (int update = 1; update < 100; update++) {
      loaders.add(useOnce(memory));
    }
    assertThat(Words.load(memory, 64, Long.BYTES)).isEqualTo(100);
    assertThat(entries("fd")).hasSize(descriptors);
    Node.await("the threads are gone", () -> threadsOfTheTransport().isEmpty());
    Node.await(
        "the class loaders are collected",
        () -> {
          System.gc();
          return loaders.stream().allMatch(loader -> loader.refersTo(null));
        });
  }

  public void ucxListensOnLoopbackAlone() throws IOException {
    assertThat(System.getenv("UCX_NET_DEVICES")).isNull();
    assertThat(node().to(node()).load(0, Long.BYTES)).isZero();
    List<String> sockets = new ArrayList<>();
    for (Path descriptor : entries("fd")) {
      if (Files.isSymbolicLink(descriptor)) {
        sockets.add(Files.readSymbolicLink(descriptor).toString());
      }
    }
    List<String> table = new ArrayList<>(Files.readAllLines(Path.of("/proc/net/tcp")));
    if (Files.exists(Path.of("/proc/net/tcp6"))) {
      table.addAll(Files.readAllLines(Path.of("/proc/net/tcp6")));
    }
    assertThat(table.stream().map(line -> line.strip().split(" +", -1)))
        .filteredOn(row -> row[3].equals("0A") && sockets.contains("socket:[" + row[9] + "]"))
        .extracting(row -> row[1])
        .hasSize(2)
        .allMatch(address -> address.startsWith("0100007F:"));
  }

  public void theProgressThreadSleepsWhenIdle() throws InterruptedException {
    assertThat(node().to(node()).load(0, Long.BYTES)).isZero();
    assertThat(threadsOfTheTransport()).contains("jshmem-rdma-0", "jshmem-rdma-1", "async");
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    LongSupplier used =
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("jshmem-rdma"))
                .mapToLong(thread -> threads.getThreadCpuTime(thread.threadId()))
                .sum();
    long before = used.getAsLong();
    Thread.sleep(500); // The idle time that is measured.
    assertThat(Duration.ofNanos(used.getAsLong() - before)).isLessThan(Duration.ofMillis(25));
  }

  public void transfersGoPastTwoGibibytes() {
    long bytes = (1L << 31) + 4096;
    Node target = node(allocate(bytes), Map.of());
    Endpoint route = node().to(target);
    MemorySegment local = allocate(bytes);
    for (long at = 0; at < bytes; at += 4096) {
      local.set(JAVA_LONG, at, at);
    }
    route.put(0, local);
    route.quiet();
    assertThat(local.mismatch(target.memory)).isEqualTo(-1);
    local.fill((byte) 1);
    route.get(0, local);
    assertThat(local.mismatch(target.memory)).isEqualTo(-1);
  }

  private WeakReference<ClassLoader> useOnce(MemorySegment memory) throws Exception {
    try (URLClassLoader loader = newLoader();
        Node target = new Node(component(loader), 0, memory, Map.of());
        Node origin = new Node(component(loader), 1, memory, Map.of())) {
      origin.to(target).atomic(AtomicOperation.ADD, 64, Long.BYTES, 1, 0);
      return new WeakReference<>(loader);
    }
  }

  /** UCX's own thread is called "async". */
  private static List<String> threadsOfTheTransport() {
    List<String> names = new ArrayList<>();
    for (Path task : entries("task")) {
      try {
        names.add(Files.readString(task.resolve("comm")).strip());
      } catch (IOException _) {
        // The thread has just ended.
      }
    }
    return names.stream().filter(name -> name.matches("jshmem-rdma.*|async")).toList();
  }

  private static List<Path> entries(String folder) {
    try (Stream<Path> entries = Files.list(Path.of("/proc/self", folder))) {
      return entries.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
