package io.jshmem.testkit;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;

/**
 * Calls on registers and queues of longs, with the times at which they began and ended. It checks
 * that they are linearizable: that each took effect at one moment in between. A register starts at
 * 0, and stands for a counter or for one key of a map, where 0 is no entry. Not thread-safe.
 */
public final class CallHistory {
  /** The capacity of every queue. */
  public static final int CAPACITY = 4;

  /** What a call does. A result of yes or no is 1 or 0. */
  public enum Operation {
    GET,
    /** Returns the sum. */
    ADD,
    /** Returns the value before. */
    SWAP,
    COMPARE_AND_SET,
    OFFER,
    /** Returns 0 from an empty queue. */
    POLL,
    SIZE
  }

  /**
   * One call.
   *
   * @param result empty if the caller has not learnt it. The call then took effect by its end, or
   *     never
   */
  public record Call(
      String object,
      Operation operation,
      long argument,
      long expected,
      OptionalLong result,
      long start,
      long end) {}

  /** A state that the calls so far may have led to, and which of the open ones it includes. */
  private record Possibility(List<Long> state, Set<Integer> applied) {}

  private record Event(long time, boolean isEnd, int call) {}

  private final Map<String, List<Call>> byObject = new TreeMap<>();

  public void add(Call call) {
    byObject.computeIfAbsent(call.object, _ -> new ArrayList<>()).add(call);
  }

  public int size() {
    return byObject.values().stream().mapToInt(List::size).sum();
  }

  /** Returns the first call whose result no order of the calls explains. */
  public Optional<Call> firstViolation() {
    return byObject.values().stream().flatMap(calls -> check(calls).stream()).findFirst();
  }

  /**
   * Goes through the starts and ends in order, and applies a call no sooner than an end needs it.
   */
  private static Optional<Call> check(List<Call> calls) {
    List<Event> events = new ArrayList<>();
    for (int call = 0; call < calls.size(); call++) {
      events.add(new Event(calls.get(call).start, false, call));
      events.add(new Event(calls.get(call).end, true, call));
    }
    events.sort(Comparator.comparingLong(Event::time).thenComparing(Event::isEnd));
    Set<Integer> open = new HashSet<>();
    Set<Possibility> possible = Set.of(new Possibility(List.of(), Set.of()));
    long lastResult =
        calls.stream()
            .filter(call -> call.result.isPresent())
            .mapToLong(Call::end)
            .max()
            .orElse(Long.MIN_VALUE);
    for (Event event : events) {
      if (!event.isEnd) {
        open.add(event.call);
      } else if (event.time <= lastResult) {
        possible = end(event.call, possible, open, calls);
        open.remove(event.call);
        if (possible.isEmpty()) {
          return Optional.of(calls.get(event.call));
        }
      }
    }
    return Optional.empty();
  }

  private static Set<Possibility> end(
      int ended, Set<Possibility> before, Set<Integer> open, List<Call> calls) {
    Set<Possibility> after = new HashSet<>();
    Set<Possibility> seen = new HashSet<>(before);
    for (Queue<Possibility> unexplored = new ArrayDeque<>(before); !unexplored.isEmpty(); ) {
      Possibility next = unexplored.remove();
      if (next.applied.contains(ended) || calls.get(ended).result.isEmpty()) {
        Set<Integer> rest = new HashSet<>(next.applied);
        rest.remove(ended);
        after.add(new Possibility(next.state, rest));
      }
      for (int call : next.applied.contains(ended) ? Set.<Integer>of() : open) {
        List<Long> state = new ArrayList<>(next.state);
        if (!next.applied.contains(call)) {
          long result = apply(calls.get(call), state);
          // A call with no result that changes nothing here may as well not have happened.
          if (calls.get(call).result.isPresent()
              ? calls.get(call).result.getAsLong() == result
              : !state.equals(next.state)) {
            Set<Integer> applied = new HashSet<>(next.applied);
            applied.add(call);
            Possibility further = new Possibility(state, applied);
            if (seen.add(further)) {
              unexplored.add(further);
            }
          }
        }
      }
    }
    return after;
  }

  /** The state is a queue's elements, or a register's value unless that is 0. */
  private static long apply(Call call, List<Long> state) {
    long value = state.isEmpty() ? 0 : state.getFirst();
    return switch (call.operation) {
      case GET -> value;
      case ADD -> set(state, value + call.argument, value + call.argument);
      case SWAP -> set(state, call.argument, value);
      case COMPARE_AND_SET -> value == call.expected ? set(state, call.argument, 1) : 0;
      case OFFER -> state.size() < CAPACITY && state.add(call.argument) ? 1 : 0;
      case POLL -> state.isEmpty() ? 0 : state.removeFirst();
      case SIZE -> state.size();
    };
  }

  private static long set(List<Long> state, long value, long result) {
    state.clear();
    if (value != 0) {
      state.add(value);
    }
    return result;
  }
}
