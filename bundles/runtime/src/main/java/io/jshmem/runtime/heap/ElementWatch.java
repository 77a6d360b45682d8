package io.jshmem.runtime.heap;

import io.jshmem.Watch;
import io.jshmem.spi.Deadline;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A condition on each element of a local range. */
final class ElementWatch implements Watch {
  private final ElementWaits waits;
  private final int count;
  private final IntPredicate holds;
  private final IntPredicate watched;
  private final Supplier<String> description;

  /**
   * Where the next search for "any" starts, so that no element starves. It starts at random, for
   * programs that create a new watch for each call. A race only moves it.
   */
  private volatile int cursor;

  ElementWatch(
      ElementWaits waits,
      int count,
      IntPredicate holds,
      IntPredicate watched,
      Supplier<String> description) {
    this.waits = waits;
    this.count = count;
    this.holds = holds;
    this.watched = watched;
    this.description = description;
    this.cursor = count == 0 ? 0 : ThreadLocalRandom.current().nextInt(count);
  }

  @Override
  public Watch excluding(boolean[] mask) {
    if (mask.length != count) {
      throw new IllegalArgumentException(
          "the mask has " + mask.length + " entries, but the watch has " + count + " elements");
    }
    return new ElementWatch(waits, count, holds, watched.and(i -> !mask[i]), description);
  }

  @Override
  public boolean testAll() {
    return elements().allMatch(holds);
  }

  @Override
  public OptionalInt testAny() {
    int found = search(cursor);
    if (found < 0) {
      return OptionalInt.empty();
    }
    cursor = (found + 1) % count;
    return OptionalInt.of(found);
  }

  @Override
  public int[] testSome() {
    return elements().filter(holds).toArray();
  }

  @Override
  public void awaitAll() {
    awaitAll(Deadline.ON_INTERRUPT);
  }

  @Override
  public boolean awaitAll(Duration timeout) {
    return awaitAll(Deadline.after(timeout));
  }

  private boolean awaitAll(Deadline deadline) {
    return elements().allMatch(i -> holds.test(i) || awaitElement(i, deadline));
  }

  private boolean awaitElement(int i, Deadline deadline) {
    Supplier<String> subject = () -> "all of " + description.get() + "; number " + i + " is not";
    return waits.await(() -> holds.test(i), subject, deadline);
  }

  @Override
  public OptionalInt awaitAny() {
    return await(this::testAny, OptionalInt::isPresent, Deadline.ON_INTERRUPT);
  }

  @Override
  public OptionalInt awaitAny(Duration timeout) {
    return await(this::testAny, OptionalInt::isPresent, Deadline.after(timeout));
  }

  @Override
  public int[] awaitSome() {
    return await(this::testSome, found -> found.length > 0, Deadline.ON_INTERRUPT);
  }

  @Override
  public int[] awaitSome(Duration timeout) {
    return await(this::testSome, found -> found.length > 0, Deadline.after(timeout));
  }

  private <T> T await(Supplier<T> test, Predicate<T> isFound, Deadline deadline) {
    T found = test.get();
    // An element may change back between the wait's poll and this thread's test.
    while (!isFound.test(found)
        && elements().findAny().isPresent()
        && waits.await(() -> search(0) >= 0, () -> "any of " + description.get(), deadline)) {
      found = test.get();
    }
    return found;
  }

  private int search(int start) {
    waits.segment();
    for (int step = 0; step < count; step++) {
      int i = step < count - start ? start + step : step - (count - start);
      if (watched.test(i) && holds.test(i)) {
        return i;
      }
    }
    return -1;
  }

  private IntStream elements() {
    waits.segment();
    return IntStream.range(0, count).filter(watched);
  }
}
