package io.jshmem.replicated;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Codec;
import io.jshmem.control.ObjectState;
import io.jshmem.replicated.ObjectCommand.Condition;
import io.jshmem.replicated.ObjectReply.Result;
import io.jshmem.spi.StateMachine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands against the JDK's collections. */
final class ObjectTableTest {
  private static final long UNLIMITED = Long.MAX_VALUE;

  private record Timed(long value, long expiry) {}

  private final TestTable table = TestTable.fixed(1, false);

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aMapDoesWhatAHashMapWithExpiryDoes(int seed) {
    Random random = new Random(seed);
    long map = table.create("map", ObjectKind.MAP, 0);
    Map<Long, Timed> model = new HashMap<>();
    for (long now = 0; now < 5000; now++) {
      long key = random.nextInt(5);
      long time = now;
      Timed before = model.computeIfPresent(key, (_, entry) -> entry.expiry <= time ? null : entry);
      Condition condition = List.of(Condition.values()).get(random.nextInt(4));
      long expected = random.nextInt(3);
      Timed next =
          random.nextInt(4) == 0
              ? null
              : new Timed(
                  random.nextInt(3),
                  random.nextBoolean() ? Expiry.NEVER : now + random.nextInt(1, 20));
      boolean keepsExpiry = random.nextBoolean();
      boolean holds =
          switch (condition) {
            case ALWAYS -> true;
            case ABSENT -> before == null;
            case PRESENT -> before != null;
            case EQUAL -> before != null && before.value == expected;
          };
      if (holds) {
        model.compute(
            key,
            (_, _) ->
                next != null && before != null && keepsExpiry
                    ? new Timed(next.value, before.expiry)
                    : next);
      }

      ObjectReply reply =
          table.apply(
              new ObjectCommand.Put(
                  map,
                  Codec.LONG.encode(key),
                  condition,
                  Codec.LONG.encode(expected),
                  next == null ? new byte[0] : stored(next),
                  keepsExpiry,
                  now,
                  UNLIMITED));

      assertThat(reply.isDone()).isEqualTo(holds);
      assertThat(reply.value()).isEqualTo(before == null ? null : stored(before));
      assertThat(table.objects.get(map).size()).isEqualTo(model.size());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aQueueDoesWhatAListDoesThoughElementsGoFromItsMiddle(int seed) {
    Random random = new Random(seed);
    long queue = table.create("queue", ObjectKind.QUEUE, 6);
    List<Long> model = new ArrayList<>();
    for (long step = 0, next = 0; step < 5000; step++) {
      // Each element is its own position.
      long position = random.nextBoolean() ? -1 : Math.max(0, next - random.nextInt(8));
      if (random.nextInt(200) == 0) {
        table.apply(new ObjectCommand.Clear(queue));
        model.clear();
      } else if (random.nextBoolean()) {
        boolean fits = model.size() < 6;
        assertThat(
                table
                    .apply(new ObjectCommand.Enqueue(queue, Codec.LONG.encode(next), UNLIMITED))
                    .isDone())
            .isEqualTo(fits);
        if (fits) {
          model.add(next++);
        }
      } else {
        Long taken = position < 0 && !model.isEmpty() ? model.getFirst() : position;
        assertThat(table.apply(new ObjectCommand.Dequeue(queue, position)).value())
            .isEqualTo(model.remove(taken) ? Codec.LONG.encode(taken) : null);
      }
      assertThat(table.objects.get(queue).size()).isEqualTo(model.size());
    }
  }

  @Test
  void aCounterWrapsAroundAndComparesBeforeItSets() {
    long counter = table.create("counter", ObjectKind.COUNTER, 0);
    table.apply(new ObjectCommand.Assign(counter, OptionalLong.empty(), Long.MAX_VALUE));
    assertThat(table.apply(new ObjectCommand.Add(counter, 1)).value())
        .isEqualTo(Codec.LONG.encode(Long.MIN_VALUE));
    assertThat(table.apply(new ObjectCommand.Assign(counter, OptionalLong.of(0), 5)).isDone())
        .isFalse();
    assertThat(
            table
                .apply(new ObjectCommand.Assign(counter, OptionalLong.of(Long.MIN_VALUE), 5))
                .isDone())
        .isTrue();
    assertThat(table.objects.get(counter).value()).isEqualTo(5);
  }

  @Test
  void aFullTableRefusesGrowthAloneAndChangesNothing() {
    long map = table.create("map", ObjectKind.MAP, 0);
    table.put(map, 1, new byte[100], UNLIMITED);
    long limit = table.objects.bytes();
    String before = TestTable.describe(table.objects);
    long version = table.objects.version();

    assertThat(table.put(map, 2, new byte[0], limit).result()).isEqualTo(Result.FULL);
    assertThat(table.put(map, 1, new byte[101], limit).result()).isEqualTo(Result.FULL);
    assertThat(table.apply(new ObjectCommand.Create("more", ObjectKind.COUNTER, 0, limit)).result())
        .isEqualTo(Result.FULL);
    assertThat(TestTable.describe(table.objects)).isEqualTo(before);
    assertThat(table.objects.version()).isEqualTo(version);
    assertThat(table.put(map, 1, new byte[99], 0).isDone()).isTrue();
  }

  @Test
  void aRemovedObjectGivesItsRoomBackAndIsNotConfusedWithItsSuccessor() {
    long first = table.create("map", ObjectKind.MAP, 0);
    table.put(first, 1, new byte[100], UNLIMITED);
    assertThat(table.apply(new ObjectCommand.Drop("map")).isDone()).isTrue();
    assertThat(table.objects.bytes()).isZero();

    assertThat(table.create("map", ObjectKind.MAP, 0)).isNotEqualTo(first);
    assertThat(table.put(first, 1, new byte[1], UNLIMITED).result()).isEqualTo(Result.GONE);
  }

  @Test
  void anExpiryLeavesAnEntryThatWasRenewedMeanwhile() {
    long map = table.create("map", ObjectKind.MAP, 0);
    for (long key = 1; key <= 2; key++) {
      table.apply(
          new ObjectCommand.Put(
              map,
              Codec.LONG.encode(key),
              Condition.ALWAYS,
              new byte[0],
              stored(new Timed(0, 10 * key)),
              false,
              0,
              UNLIMITED));
    }
    table.apply(
        new ObjectCommand.Expire(map, List.of(Codec.LONG.encode(1L), Codec.LONG.encode(2L)), 15));

    assertThat(table.objects.get(map).get(Codec.LONG.encode(1L))).isNull();
    assertThat(table.objects.get(map).size()).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void aCopyEndsAsThePresentContentsThoughTheyChangeThroughout(int seed) {
    Random random = new Random(seed);
    IntStream.range(0, 300).forEach(_ -> change(random));
    TestTable other = TestTable.fixed(1, false);
    int parts = 0;
    try (ObjectState.Copy copy = table.objects.copy();
        StateMachine.Restore restore = other.objects.restore()) {
      for (; parts < 5 || !copy.isCurrent(); parts++) {
        IntStream.range(0, 3).forEach(_ -> change(random));
        restore.add(copy.nextPart());
      }
      restore.finish();
    }
    assertThat(TestTable.describe(other.objects)).isEqualTo(TestTable.describe(table.objects));
  }

  @Test
  void aCopyThatNobodyReadsBreaksOffInPlaceOfGrowing() {
    long map = table.create("map", ObjectKind.MAP, 0);
    ObjectState.Copy copy = table.objects.copy();
    IntStream.range(0, 70).forEach(_ -> table.put(map, 1, new byte[1 << 20], UNLIMITED));

    assertThat(copy.nextPart()).isNull();
    assertThat(copy.isCurrent()).isFalse();
  }

  private void change(Random random) {
    ObjectKind kind = List.of(ObjectKind.values()).get(random.nextInt(3));
    String name = kind.name() + random.nextInt(2);
    long id = table.create(name, kind, 50);
    byte[] value = new byte[random.nextInt(30_000)];
    random.nextBytes(value);
    int choice = random.nextInt(100);
    if (choice == 0) {
      table.apply(new ObjectCommand.Drop(name));
    } else if (kind == ObjectKind.COUNTER) {
      table.apply(new ObjectCommand.Add(id, choice));
    } else if (choice == 1) {
      table.apply(new ObjectCommand.Clear(id));
    } else if (kind == ObjectKind.MAP) {
      table.put(id, random.nextInt(40), value, UNLIMITED);
    } else {
      table.apply(
          choice < 70
              ? new ObjectCommand.Enqueue(id, value, UNLIMITED)
              : new ObjectCommand.Dequeue(id, -1));
    }
  }

  private static byte[] stored(Timed entry) {
    return Expiry.attach(Codec.LONG.encode(entry.value), entry.expiry);
  }
}
