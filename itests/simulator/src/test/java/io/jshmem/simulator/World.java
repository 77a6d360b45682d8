package io.jshmem.simulator;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What all parts of one simulation share: its time, its random source and its record. */
final class World {
  private final Scheduler scheduler = new Scheduler();
  private final SplittableRandom random;
  private final Set<Situation> reached = EnumSet.noneOf(Situation.class);
  private final @Nullable Consumer<String> trace;

  World(long seed, @Nullable Consumer<String> trace) {
    this.random = new SplittableRandom(seed);
    this.trace = trace;
  }

  Scheduler scheduler() {
    return scheduler;
  }

  long now() {
    return scheduler.now();
  }

  void after(long delay, Runnable task) {
    scheduler.after(delay, task);
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  /** Returns a number from the first up to the second, which is included. */
  long between(long least, long most) {
    return random.nextLong(least, most + 1);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** Returns a time for which each order of magnitude is equally likely. */
  long spread(long least, long most) {
    return (long) (least * StrictMath.pow((double) most / least, random.nextDouble()));
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  Random newRandom() {
    return new Random(random.nextLong());
  }

  void reach(Situation situation) {
    reached.add(situation);
  }

  Set<Situation> reached() {
    return reached;
  }

  boolean isTracing() {
    return trace != null;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is in no library that we use.
  void trace(String format, Object... arguments) {
    if (trace != null) {
      trace.accept(
          String.format(Locale.ROOT, "%8.4f ", now() / 1e9)
              + String.format(Locale.ROOT, format, arguments));
    }
  }
}
