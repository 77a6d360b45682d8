package io.jshmem.itests.spml;

import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.support.ProgressLock;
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
import java.util.concurrent.locks.LockSupport;

/**
 * Checks of a transport through the SPI, and the program that runs them. They have a JVM of their
 * own, since UCX reads the environment and could end the process. System properties give the
 * parameters.
 */
public abstract class Checks {
  private static final long REGION_BYTES = 8 << 20;

  private final Deque<Node> nodes = new ArrayDeque<>();
  private final Arena arena = Arena.ofShared();
  private URL bundle;
  private String componentClass;
  SpmlComponent component;

  /** For the subclasses. */
  protected Checks() {}

  /** Arguments: the bundle's jar, the component's class, and a subclass of this. */
  public static void main(String[] args) throws Exception {
    Class<? extends Checks> suite = Class.forName(args[2]).asSubclass(Checks.class);
    URL bundle = Path.of(args[0]).toUri().toURL();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {bundle})) {
      for (Method check : of(suite)) {
        Checks checks = suite.getConstructor().newInstance();
        checks.bundle = bundle;
        checks.componentClass = args[1];
        checks.component = checks.component(loader);
        check.invoke(checks);
        checks.nodes.forEach(Node::close);
        checks.arena.close();
        System.out.println("passed " + check.getName());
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

  SpmlComponent component(ClassLoader loader) throws ReflectiveOperationException {
    return (SpmlComponent) loader.loadClass(componentClass).getConstructor().newInstance();
  }

  /** Runs a call that may block on a thread of its own, and returns once it does block. */
  static <T> Future<T> blocked(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = Thread.ofVirtual().start(task);
    Node.await(
        "the call blocks", () -> LockSupport.getBlocker(thread) instanceof ProgressLock.WaitSet);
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
  Node nodeWithShortTimeout() {
    return node(allocate(REGION_BYTES), Map.of("spml.rdma.timeout", "1s"));
  }

  Node node(MemorySegment memory, Map<String, String> parameters) {
    nodes.push(new Node(component, nodes.size(), memory, parameters));
    return nodes.peek();
  }
}
