package io.jshmem.itests.jakarta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.jshmem.Codec;
import io.jshmem.Counter;
import io.jshmem.Heap;
import io.jshmem.Longs;
import io.jshmem.Replicated;
import io.jshmem.ReplicatedMap;
import io.jshmem.Shmem;
import io.jshmem.StartupException;
import io.jshmem.SymmetricInts;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.cdi.ReplicatedObject;
import io.jshmem.cdi.Symmetric;
import io.jshmem.cdi.internal.ShmemExtension;
import io.jshmem.itests.jakarta.probe.Everything;
import io.jshmem.itests.jakarta.probe.Farewell;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.enterprise.inject.spi.DefinitionException;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** The extension in a container that has CDI and nothing else: no JNDI, and no health checks. */
final class PlainCdiIT {
  @Test
  void theInjectedObjectsAreThoseOfTheirNames() {
    assertThatExceptionOfType(ClassNotFoundException.class)
        .isThrownBy(() -> Class.forName("org.eclipse.microprofile.health.HealthCheck"));
    try (SeContainer container = start(Everything.class)) {
      Everything all = container.select(Everything.class).get();
      all.shmem.close();
      all.bytes.local().put(1, (byte) 1);
      all.shorts.at(0).put(2, (short) 2);
      all.ints.on(all.shmem).at(0).put(3, 3);
      all.floats.at(0).put(4, 4.5f);
      all.doubles.get().at(0).put(5, 5.5);
      assertThat(all.count()).isEqualTo(1);

      Heap heap = all.shmem.heap();
      assertThat(heap.bytes("bytes", 2).at(0).get(1)).isEqualTo((byte) 1);
      assertThat(heap.shorts("shorts", 3).at(0).get(2)).isEqualTo((short) 2);
      assertThat(heap.ints("ints", 4).at(0).get(3)).isEqualTo(3);
      assertThat(heap.floats("floats", 5).at(0).get(4)).isEqualTo(4.5f);
      assertThat(heap.doubles("doubles", 6).at(0).get(5)).isEqualTo(5.5);
      assertThat(heap.longs("zähler", 1).at(0).get(0)).isEqualTo(1);
      all.guard.lock();
      try {
        assertThat(heap.lock("guard").isHeldByCurrentThread()).isTrue();
      } finally {
        all.guard.unlock();
      }
    }
  }

  @Test
  void theInjectedReplicatedObjectsAreThoseOfTheirNames() {
    try (SeContainer container = start(Shop.class)) {
      Shop shop = container.select(Shop.class).get();
      shop.visits.addAndGet(3);
      shop.stock.put("tea", 4L);
      shop.orders.add(new byte[] {5});
      shop.alsoVisits.at(0).put(0, 9);
      assertThat(shop.objects.counter("visits").get()).isEqualTo(3);
      assertThat(shop.objects.map("stock", Codec.STRING, Codec.LONG)).isEqualTo(Map.of("tea", 4L));
      assertThat(shop.orders.offer(new byte[0])).isFalse();
      assertThat(shop.objects.queue("orders", Codec.BYTES, 1).remove()).containsExactly(5);
    }
  }

  @Test
  void beansCanUseTheJobUntilTheyAreDestroyedAndNothingCanAfter() {
    AtomicLong last = new AtomicLong();
    try (SeContainer container = start(Farewell.class)) {
      container.select(Farewell.class).get().reportTo(last::set);
      Shmem.init().heap().longs("zähler", 1).at(0).put(0, 7);
    }
    assertThat(last).hasValue(7);
    assertThat(Shmem.isInitialized()).isFalse();
    assertThatExceptionOfType(StartupException.class)
        .isThrownBy(Shmem::init)
        .withMessage("the application was undeployed");
  }

  @Test
  void anErrorOnTheJoiningThreadEndsTheWaitForTheJob() {
    Logger log = Logger.getLogger("io.jshmem");
    log.setFilter(
        line -> {
          if (line.getMessage().contains("joined the job")) {
            throw new OutOfMemoryError("planted");
          }
          return false;
        });
    try (SeContainer _ = start(Everything.class)) {
      assertThatExceptionOfType(StartupException.class)
          .isThrownBy(Shmem::init)
          .withMessage("the PE failed: java.lang.OutOfMemoryError: planted");
    } finally {
      log.setFilter(null);
    }
  }

  @Test
  void whatCannotBeInjectedFailsTheDeploymentWithItsPlace() {
    assertThatExceptionOfType(DefinitionException.class)
        .isThrownBy(() -> start(Mistakes.class))
        .withMessageContainingAll(
            "Mistakes.part has the type io.jshmem.Longs, but @Symmetric injects only",
            "Mistakes.negative has the length -1, which is negative",
            "Mistakes.lock has the length 4, but a lock has none",
            "io.jshmem.SymmetricLongs of length 2",
            "io.jshmem.SymmetricInts of length 3",
            "a name has one type and one length",
            "Mistakes.plain has the type java.util.Map<java.lang.String, java.lang.Long>, but",
            "only String, Long and byte[] have a built-in codec",
            "Mistakes.bounded has the capacity 2, but only a queue has one",
            "Mistakes.none has the capacity 0, which is not positive");
  }

  private static SeContainer start(Class<?> bean) {
    return SeContainerInitializer.newInstance()
        .disableDiscovery()
        .addExtensions(new ShmemExtension())
        .addBeanClasses(bean)
        .initialize();
  }

  static class Shop {
    @Inject Replicated objects;

    @Inject
    @ReplicatedObject("visits")
    Counter visits;

    @Inject
    @Symmetric("visits")
    SymmetricLongs alsoVisits;

    @Inject
    @ReplicatedObject("stock")
    ReplicatedMap<String, Long> stock;

    @Inject
    @ReplicatedObject(value = "orders", capacity = 1)
    BlockingQueue<byte[]> orders;
  }

  static class Mistakes {
    @Inject
    @ReplicatedObject("plain")
    Map<String, Long> plain;

    @Inject
    @ReplicatedObject("boxed")
    BlockingQueue<Integer> boxed;

    @Inject
    @ReplicatedObject(value = "bounded", capacity = 2)
    Counter bounded;

    @Inject
    @ReplicatedObject(value = "none", capacity = 0)
    BlockingQueue<Long> none;

    @Inject
    @Symmetric("part")
    Longs part;

    @Inject
    @Symmetric(value = "negative", length = -1)
    SymmetricLongs negative;

    @Inject
    @Symmetric(value = "lock", length = 4)
    SymmetricLock lock;

    @Inject
    @Symmetric(value = "twice", length = 2)
    SymmetricLongs once;

    @Inject
    @Symmetric(value = "twice", length = 3)
    SymmetricInts twice;
  }
}
