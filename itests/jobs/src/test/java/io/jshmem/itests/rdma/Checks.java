package io.jshmem.itests.rdma;

import io.jshmem.spi.SpmlComponent;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * Checks of the rdma bundle through the SPI, and the program that runs them. They need a JVM of
 * their own, since UCX reads the environment and could end the process.
 */
public abstract class Checks {
  private static final long REGION_BYTES = 8 << 20;

  private final Deque<Node> nodes = new ArrayDeque<>();
  private final Arena arena = Arena.ofShared();
  private URL bundle;
  SpmlComponent component;

  /** For the subclasses. */
  protected Checks() {}

  /** Arguments: the bundle's classes, a subclass, and a pattern for the names of its checks. */
  public static void main(String[] args) throws Exception {
    Class<? extends Checks> suite = Class.forName(args[1]).asSubclass(Checks.class);
    URL bundle = Path.of(args[0]).toUri().toURL();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {bundle})) {
      for (Method check : of(suite)) {
        if (check.getName().matches(args[2])) {
          Checks checks = suite.getConstructor().newInstance();
          checks.bundle = bundle;
          checks.component = component(loader);
          check.invoke(checks);
          checks.nodes.forEach(Node::close);
          checks.arena.close();
          System.out.println("passed " + check.getName());
        }
      }
    }
  }

  /** Returns the checks of a subclass, which are its public methods. */
  public static List<Method> of(Class<? extends Checks> suite) {
    return Arrays.stream(suite.getMethods())
        .filter(method -> method.getDeclaringClass() == suite)
        .sorted(Comparator.comparing(Method::getName))
        .toList();
  }

  static SpmlComponent component(ClassLoader loader) throws ReflectiveOperationException {
    return (SpmlComponent)
        loader.loadClass("io.jshmem.spml.rdma.RdmaComponent").getConstructor().newInstance();
  }

  /** Runs a call that may block on a thread of its own, and returns once it does block. */
  static <T> Future<T> blocked(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = Thread.ofVirtual().start(task);
    Node.await("the call blocks", () -> thread.getState() == Thread.State.WAITING);
    return task;
  }

  URLClassLoader newLoader() {
    return new URLClassLoader(new URL[] {bundle});
  }

  MemorySegment allocate(long bytes) {
    return arena.allocate(bytes, 4096);
  }

  Node node() {
    return node(allocate(REGION_BYTES), Map.of());
  }

  /** Returns a PE that soon gives up on a silent peer. */
  Node impatientNode() {
    return node(allocate(REGION_BYTES), Map.of("spml.rdma.timeout", "1s"));
  }

  Node node(MemorySegment memory, Map<String, String> parameters) {
    nodes.push(new Node(component, nodes.size(), memory, parameters));
    return nodes.peek();
  }
}
