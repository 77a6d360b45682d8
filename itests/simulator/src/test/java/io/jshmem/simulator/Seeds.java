package io.jshmem.simulator;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Runs seeds, and sums up what they have reached. Thread-safe. */
final class Seeds {
  private final Map<Situation, Integer> counts = new EnumMap<>(Situation.class);
  private final List<String> failures = new ArrayList<>();
  private int seeds;
  private long simulatedTime;
  private long longestRecovery;

  /** Runs the seeds from the first argument on, as many as the second says, or else traces one. */
  public static void main(String[] arguments) {
    long first = Long.parseLong(arguments[0]);
    if (arguments.length == 1) {
      trace(first, Bug.NONE).forEach(System.out::println);
      return;
    }
    Seeds seeds = new Seeds();
    for (long seed = first; seed < first + Long.parseLong(arguments[1]); seed++) {
      seeds.run(seed).ifPresent(System.out::println);
      if (seeds.seeds % 5_000 == 0) {
        System.out.println(seeds.seeds + " seeds, " + seeds.failures.size() + " failed");
      }
    }
    System.out.println(seeds);
    System.exit(seeds.failures.isEmpty() ? 0 : 1);
  }

  /** Returns all that happens with a seed, which ends with its failure if it has one. */
  static List<String> trace(long seed, Bug bug) {
    List<String> lines = new ArrayList<>();
    World world = new World(seed, lines::add);
    try {
      new Simulation(world, bug).run();
    } catch (Violation violation) {
      world.trace("%s", violation.getMessage());
    } catch (RuntimeException | AssertionError failure) {
      world.trace("%s", failure);
      List.of(failure.getStackTrace()).forEach(frame -> lines.add("    at " + frame));
    }
    return lines;
  }

  /** Runs a seed, and returns how it has failed. */
  Optional<String> run(long seed) {
    World world = new World(seed, null);
    Simulation simulation = new Simulation(world, Bug.NONE);
    Optional<String> failure = Optional.empty();
    try {
      simulation.run();
    } catch (RuntimeException | AssertionError thrown) {
      failure =
          Optional.of(
              "seed " + seed + ": " + (thrown instanceof Violation ? thrown.getMessage() : thrown));
    }
    synchronized (this) {
      seeds++;
      simulatedTime += world.now();
      longestRecovery = Math.max(longestRecovery, simulation.recoveryTime());
      world.reached().forEach(situation -> counts.merge(situation, 1, Integer::sum));
      failure.ifPresent(failures::add);
    }
    return failure;
  }

  synchronized List<String> failures() {
    return List.copyOf(failures);
  }

  /** Returns how many seeds have reached a situation. */
  synchronized int count(Situation situation) {
    return counts.getOrDefault(situation, 0);
  }

  @Override
  public synchronized String toString() {
    StringBuilder text = new StringBuilder();
    for (Situation situation : Situation.values()) {
      text.append(String.format(Locale.ROOT, "%7d %s%n", count(situation), situation));
    }
    return text
        + String.format(
            Locale.ROOT,
            "%d seeds, %d failed; %.1f h simulated; the slowest recovery took %.1f s",
            seeds,
            failures.size(),
            simulatedTime / 3600e9,
            longestRecovery / 1e9);
  }
}
