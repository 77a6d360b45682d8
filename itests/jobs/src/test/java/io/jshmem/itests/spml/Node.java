package io.jshmem.itests.spml;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Region;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The transport of one PE over plain memory, with the test in the runtime's place. */
final class Node implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofSeconds(60);

  final MemorySegment memory;
  final Transport transport;
  final Set<Integer> troubles = ConcurrentHashMap.newKeySet();
  volatile Consumer<Boolean> onWake = _ -> {};

  private final Map<String, String> parameters;

  /** What the transport reserves comes from the end of the memory. */
  private final AtomicLong reserved = new AtomicLong();

  private final int pe;
  private final Semaphore thaw = new Semaphore(0);

  Node(SpmlComponent component, int pe, MemorySegment memory, Map<String, String> parameters) {
    this.pe = pe;
    this.memory = memory;
    this.parameters = parameters;
    transport = component.open(stand(Region.class));
  }

  Endpoint to(Node other) {
    return to(other.pe, other.transport.address());
  }

  Endpoint to(int peer, String address) {
    return (Endpoint) transport.connect(peer, address).orElseThrow();
  }

  /** Makes this PE silent, by keeping the thread that serves it inside a wake. */
  void freeze(Node peer) {
    AtomicBoolean frozen = new AtomicBoolean();
    onWake =
        _ -> {
          if (!frozen.getAndSet(true)) {
            thaw.acquireUninterruptibly();
          }
        };
    peer.to(this).wake(true);
    await("the PE is frozen", frozen::get);
  }

  void thaw() {
    thaw.release();
  }

  long word(long offset) {
    return Words.load(memory, offset, Long.BYTES);
  }

  @Override
  public void close() {
    thaw();
    transport.close();
  }

  static void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("the time left until %s", what).isPositive();
      LockSupport.parkNanos(1_000_000);
    }
  }

  private <T> T stand(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> answer(method, arguments)));
  }

  private Object answer(Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "job" -> stand(Job.class);
      case "memory" -> memory;
      case "pe" -> pe;
      case "size" -> 2;
      case "maySpin", "refuses", "trustsNetwork", "survivesFailures" -> false;
      case "incarnation" -> 0;
      case "deriveKey" -> new byte[32];
      case "reserve" -> memory.byteSize() - reserved.addAndGet((Long) arguments[0]);
      case "asksFor" -> arguments[1].equals("rdma");
      case "pinnableBytes" -> memory.byteSize();
      case "networkAddress", "mapping" -> Optional.empty();
      case "log" -> null;
      case "pinPages" -> {
        ((Region.AllocationListener) arguments[0]).onAllocated(0, memory.byteSize());
        yield (Runnable) () -> {};
      }
      case "reportTrouble" -> troubles.add((Integer) arguments[0]);
      case "wake" -> {
        onWake.accept((Boolean) arguments[0]);
        yield null;
      }
      case "get" -> {
        Parameter<?> parameter = (Parameter<?>) arguments[0];
        String fallback = System.getProperty(parameter.name(), parameter.defaultText());
        yield parameter.parse(parameters.getOrDefault(parameter.name(), fallback));
      }
      default -> throw new UnsupportedOperationException(method.getName());
    };
  }
}
