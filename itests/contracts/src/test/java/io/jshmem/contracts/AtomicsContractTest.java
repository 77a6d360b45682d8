package io.jshmem.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.atomic.basic.BasicAtomicComponent;
import io.jshmem.atomic.hardware.HardwareComponent;
import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Atomics;
import io.jshmem.testkit.Delivery;
import io.jshmem.testkit.InMemoryJob;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract of the atomic framework, on each component. */
@ParameterizedClass
@MethodSource("components")
final class AtomicsContractTest {
  private static final int PES = 3;

  private final AtomicComponent component;
  private InMemoryJob job;
  private List<Atomics> atomics;
  private long word;

  AtomicsContractTest(AtomicComponent component) {
    this.component = component;
    newJob(0);
  }

  static Stream<AtomicComponent> components() {
    return Stream.of(new HardwareComponent(), new BasicAtomicComponent());
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.BYTES, Long.BYTES})
  void everyOperationMatchesASequentialModel(int width) {
    SplittableRandom random = new SplittableRandom(width);
    List<AtomicOperation> operations = List.of(AtomicOperation.values());
    long model = 0;
    for (int step = 0; step < 500; step++) {
      AtomicOperation operation = operations.get(random.nextInt(operations.size()));
      long operand = narrow(random.nextLong(), width);
      long expected = random.nextBoolean() ? model : operand;
      assertThat(atomics.get(step % PES).apply(1, operation, word, width, operand, expected))
          .isEqualTo(model);
      long next =
          switch (operation) {
            case FETCH -> model;
            case SWAP -> operand;
            case COMPARE_SWAP -> model == expected ? operand : model;
            case ADD -> model + operand;
            case AND -> model & operand;
            case OR -> model | operand;
            case XOR -> model ^ operand;
            case MULTIPLY -> model * operand;
            case MIN -> Math.min(model, operand);
            case MAX -> Math.max(model, operand);
            case UNSIGNED_MIN ->
                (model < 0) == (operand < 0) ? Math.min(model, operand) : Math.max(model, operand);
            case UNSIGNED_MAX ->
                (model < 0) == (operand < 0) ? Math.max(model, operand) : Math.min(model, operand);
            case FLOATING_ADD -> floating(width, model, operand, Float::sum, Double::sum);
            case FLOATING_MULTIPLY ->
                floating(width, model, operand, (a, b) -> a * b, (a, b) -> a * b);
            case FLOATING_MIN -> floating(width, model, operand, Float::min, Double::min);
            case FLOATING_MAX -> floating(width, model, operand, Float::max, Double::max);
          };
      model = narrow(next, width);
    }
  }

  private static long floating(
      int width,
      long left,
      long right,
      BinaryOperator<Float> floats,
      DoubleBinaryOperator doubles) {
    return width == Float.BYTES
        ? Float.floatToIntBits(
            floats.apply(Float.intBitsToFloat((int) left), Float.intBitsToFloat((int) right)))
        : Double.doubleToLongBits(
            doubles.applyAsDouble(Double.longBitsToDouble(left), Double.longBitsToDouble(right)));
  }

  @Test
  void anIntThatOverflowsLeavesItsNeighbourAlone() {
    atomics.get(0).apply(1, AtomicOperation.SWAP, word, Integer.BYTES, -1, 0);
    atomics.get(0).apply(1, AtomicOperation.ADD, word, Integer.BYTES, 1, 0);
    assertThat(job.pe(1).window(1).load(word)).isZero();
  }

  @Test
  void aStartedAtomicHasGivenItsResultAfterAQuiet() {
    AtomicLong result = new AtomicLong();
    add(0, 5);
    atomics.get(0).start(1, AtomicOperation.ADD, word, Long.BYTES, 1, 0, result::set);
    atomics.get(1).start(1, AtomicOperation.ADD, word, Long.BYTES, 1, 0, null);
    job.pe(0).window(1).quiet();
    assertThat(result).hasValue(5);
    assertThat(add(2, 0)).isEqualTo(7);
  }

  @Test
  void concurrentAddsEachSeeADifferentValue() {
    for (int seed = 0; seed < 60; seed++) {
      newJob(seed);
      List<Long> seen = new ArrayList<>();
      job.run(pe -> IntStream.range(0, 4).forEach(_ -> seen.add(add(pe, 1))));
      assertThat(seen)
          .as("seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 4 * PES).boxed().toList());
    }
  }

  @Test
  void ofConcurrentCompareSwapsExactlyOneWins() {
    for (int seed = 0; seed < 60; seed++) {
      newJob(seed);
      List<Long> seen = new ArrayList<>();
      job.run(
          pe ->
              seen.add(atomics.get(pe).apply(1, AtomicOperation.COMPARE_SWAP, word, 8, pe + 1, 0)));
      assertThat(seen).as("seed %d", seed).containsOnlyOnce(0L).containsOnly(0L, add(0, 0));
    }
  }

  @Test
  void aFetchDoesNotUndoAPlainPut() {
    for (int seed = 0; seed < 60; seed++) {
      newJob(seed);
      job.run(
          pe -> {
            atomics.get(pe).apply(1, AtomicOperation.FETCH, word, Long.BYTES, 0, 0);
            if (pe == 1) {
              job.pe(1).window(1).store(word, 7);
            }
          });
      assertThat(add(0, 0)).as("seed %d", seed).isEqualTo(7);
    }
  }

  @Test
  void aPeThatDiesAtAnyStepHoldsNobodyUpAndAddsOnceOrNotAtAll() {
    for (int steps = 0; steps < 60; steps++) {
      newJob(steps);
      job.pe(0).dieAfter(steps);
      job.run(pe -> add(pe, pe == 0 ? 100 : 1));
      assertThat(add(2, 0)).as("after %d steps", steps).isIn(2L, 102L);
    }
  }

  @Test
  void anAtomicOnADeadPeThrowsAndWorksOnceItHasRejoined() {
    job.kill(1);
    assertThatThrownBy(() -> add(0, 1)).isInstanceOf(PeerFailedException.class);
    job.rejoin(1);
    assertThat(add(0, 1)).isZero();
  }

  @Test
  @Timeout(30)
  void platformAndVirtualThreadsOfOnePeLoseNoUpdate() throws InterruptedException {
    Runnable adder = () -> IntStream.range(0, 100).forEach(_ -> add(0, 1));
    for (Thread thread :
        List.of(
            Thread.ofPlatform().daemon().start(adder),
            Thread.ofVirtual().start(adder),
            Thread.ofVirtual().start(adder))) {
      thread.join();
    }
    assertThat(add(0, 0)).isEqualTo(300);
  }

  private long add(int pe, long operand) {
    return atomics.get(pe).apply(1, AtomicOperation.ADD, word, Long.BYTES, operand, 0);
  }

  private static long narrow(long value, int width) {
    return width == Integer.BYTES ? (int) value : value;
  }

  private void newJob(int seed) {
    job = new InMemoryJob(PES, 4096, Delivery.DELAYED, seed);
    atomics = IntStream.range(0, PES).mapToObj(pe -> component.open(job.pe(pe))).toList();
    word = job.reserveOnAll(Long.BYTES);
  }
}
