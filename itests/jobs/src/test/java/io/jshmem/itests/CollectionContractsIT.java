package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.ConcurrentMapTestSuiteBuilder;
import com.google.common.collect.testing.QueueTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.TestStringQueueGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import io.jshmem.Codec;
import io.jshmem.Replicated;
import io.jshmem.Shmem;
import java.util.Collections;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import junit.framework.TestFailure;
import junit.framework.TestResult;
import junit.framework.TestSuite;
import org.junit.jupiter.api.Test;

/** Guava's suites for {@code ConcurrentMap} and {@code Queue}, on the second PE of two. */
final class CollectionContractsIT {
  @Test
  void aReplicatedMapIsAConcurrentMap() {
    run(
        900,
        objects ->
            ConcurrentMapTestSuiteBuilder.using(
                    new TestStringMapGenerator() {
                      @Override
                      protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                        Map<String, String> map =
                            objects.map(UUID.randomUUID().toString(), Codec.STRING, Codec.STRING);
                        Stream.of(entries)
                            .forEach(entry -> map.put(entry.getKey(), entry.getValue()));
                        return map;
                      }
                    })
                .named("map")
                .withFeatures(
                    MapFeature.GENERAL_PURPOSE,
                    CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                    CollectionSize.ANY)
                .withTearDown(() -> objects.names().forEach(objects::remove))
                .createTestSuite());
  }

  @Test
  void aReplicatedQueueIsAQueue() {
    run(
        200,
        objects ->
            QueueTestSuiteBuilder.using(
                    new TestStringQueueGenerator() {
                      @Override
                      protected Queue<String> create(String[] elements) {
                        Queue<String> queue =
                            objects.queue(UUID.randomUUID().toString(), Codec.STRING, 100);
                        Collections.addAll(queue, elements);
                        return queue;
                      }
                    })
                .named("queue")
                .withFeatures(
                    CollectionFeature.GENERAL_PURPOSE,
                    CollectionFeature.KNOWN_ORDER,
                    CollectionSize.ANY)
                .withTearDown(() -> objects.names().forEach(objects::remove))
                .createTestSuite());
  }

  private static void run(int leastTests, Function<Replicated, TestSuite> suite) {
    TestResult result = new TestResult();
    Shmem.runThreads(
        2,
        shmem -> {
          if (shmem.myPe() == 1) {
            suite.apply(shmem.replicated()).run(result);
          }
          shmem.barrierAll();
        });
    assertThat(
            Stream.of(result.failures(), result.errors())
                .flatMap(each -> Collections.list(each).stream())
                .limit(8)
                .map(TestFailure::toString))
        .isEmpty();
    assertThat(result.runCount()).isGreaterThan(leastTests);
  }
}
