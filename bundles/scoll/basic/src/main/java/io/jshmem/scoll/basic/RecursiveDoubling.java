package io.jshmem.scoll.basic;

import io.jshmem.ShmemException;
import io.jshmem.spi.Group;
import io.jshmem.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The round of about log N steps that begins every collective, and is all of a small one. Its
 * pattern is the same for every call, so members that made different calls still meet, and see the
 * mismatch in the call and count that each step carries.
 *
 * <p>Where the size is no power of two, the first members pair up: the even one gives its value to
 * the odd one, and gets the result back at the end. Values are combined in the members' order, or
 * with two levels host by host.
 *
 * <p>With two levels, only the hosts' leaders do that. Values reach them up a binomial tree on each
 * host, and the result goes back down.
 */
final class RecursiveDoubling {
  /** Is sent in place of the call by a member that has seen a mismatch, so that all see one. */
  private static final long MISMATCH = Long.MIN_VALUE;

  /** If {@code isResult}, the partner sends the final result and not a value to combine. */
  private record Step(
      int partner,
      Window window,
      long theirSlot,
      long ownSlot,
      boolean sends,
      boolean receives,
      boolean isResult) {}

  private final Group group;
  private final int rank;
  private final Window own;
  private final CollectiveWait waiter;
  private final Step[] steps;

  RecursiveDoubling(Group group, HostGroups hosts, CollectiveWait waiter) {
    this.group = group;
    this.rank = group.rank();
    this.waiter = waiter;
    this.own = waiter.window(rank);
    this.steps = plan(hosts).toArray(Step[]::new);
  }

  /** Returns the values combined, and combines the vector in place if there is one. */
  long run(
      long call,
      long count,
      long value,
      LongBinaryOperator operation,
      @Nullable RoundVector vector) {
    long round = waiter.enter(call);
    long half = CollectiveLayout.half(round);
    long agreed = call;
    long result = value;
    for (Step step : steps) {
      if (step.sends) {
        long slot = step.theirSlot + half;
        if (step.window.mapped() != null) {
          if (vector != null) {
            vector.putTo(step.window, slot + CollectiveLayout.PAYLOAD);
          }
          send(step.window, slot, round, agreed, count, result);
        } else {
          step.window.deliver(
              slot + CollectiveLayout.CALL,
              pack(agreed, count, result, vector),
              slot + CollectiveLayout.STAMP,
              round);
        }
      }
      if (step.receives) {
        long slot = step.ownSlot + half;
        waiter.await(step.partner, slot + CollectiveLayout.STAMP, round);
        if (own.load(slot + CollectiveLayout.CALL) != agreed
            || own.load(slot + CollectiveLayout.COUNT) != count) {
          agreed = MISMATCH;
          continue;
        }
        long theirs = own.load(slot + CollectiveLayout.VALUE);
        result =
            step.isResult
                ? theirs
                : step.partner < rank
                    ? operation.applyAsLong(theirs, result)
                    : operation.applyAsLong(result, theirs);
        if (vector != null && step.isResult) {
          vector.replace(own, slot + CollectiveLayout.PAYLOAD);
        } else if (vector != null) {
          vector.merge(own, slot + CollectiveLayout.PAYLOAD, step.partner < rank);
        }
      }
    }
    if (agreed == MISMATCH) {
      throw findMismatch(call, count);
    }
    return result;
  }

  private static void send(Window to, long slot, long round, long call, long count, long value) {
    to.store(slot + CollectiveLayout.CALL, call);
    to.store(slot + CollectiveLayout.COUNT, count);
    to.store(slot + CollectiveLayout.VALUE, value);
    to.publish(slot + CollectiveLayout.STAMP, round);
    to.wake();
  }

  /** Returns all of a slot but its stamp, for one put over a network. */
  private static MemorySegment pack(
      long call, long count, long value, @Nullable RoundVector vector) {
    int header = (int) (CollectiveLayout.PAYLOAD - CollectiveLayout.CALL) / Long.BYTES;
    long[] words = new long[header + (vector == null ? 0 : vector.length())];
    words[0] = call;
    words[1] = count;
    words[2] = value;
    if (vector != null) {
      vector.copyTo(words, header);
    }
    return MemorySegment.ofArray(words);
  }

  /**
   * Every member has seen the mismatch, so all run further rounds to learn who differs, and how.
   */
  private ShmemException findMismatch(long call, long count) {
    long firstCall = valueOf(0, call);
    long firstCount = valueOf(0, count);
    boolean differs = call != firstCall || count != firstCount;
    int other = (int) allReduce(differs ? rank : Integer.MAX_VALUE, Math::min);
    return group.mismatch(
        other, valueOf(other, call), valueOf(other, count), 0, firstCall, firstCount);
  }

  private long valueOf(int member, long value) {
    return allReduce(member == rank ? value : 0, Long::sum);
  }

  private long allReduce(long value, LongBinaryOperator operation) {
    return run(0, 0, value, operation, null);
  }

  private List<Step> plan(HostGroups hosts) {
    int[] local = hosts.members(hosts.groupOf(rank));
    int place = Arrays.binarySearch(local, rank);
    List<Step> up = new ArrayList<>();
    List<Step> down = new ArrayList<>();
    int number = CollectiveLayout.stepsAmong(hosts.count());
    int distance = 1;
    for (; distance < local.length && (place & distance) == 0; distance *= 2, number++) {
      if (place + distance < local.length) {
        up.add(step(number, local[place + distance], false, true, false));
        down.addFirst(step(0, local[place + distance], true, false, false));
      }
    }
    if (place == 0) {
      up.addAll(planAmong(hosts.leaders(), hosts.groupOf(rank)));
    } else {
      up.add(step(number, local[place - distance], true, false, false));
      up.add(step(0, local[place - distance], false, true, true));
    }
    up.addAll(down);
    return up;
  }

  private List<Step> planAmong(int[] leaders, int index) {
    int doubling = Integer.highestOneBit(leaders.length);
    int paired = 2 * (leaders.length - doubling);
    if (index < paired && index % 2 == 0) {
      return List.of(step(0, leaders[index + 1], true, true, true));
    }
    List<Step> plan = new ArrayList<>();
    if (index < paired) {
      plan.add(step(0, leaders[index - 1], false, true, false));
    }
    int place = index < paired ? index / 2 : index - paired / 2;
    for (int number = 1, distance = 1; distance < doubling; number++, distance *= 2) {
      int other = place ^ distance;
      int partner = leaders[other < paired / 2 ? 2 * other + 1 : other + paired / 2];
      plan.add(step(number, partner, true, true, false));
    }
    if (index < paired) {
      plan.add(step(0, leaders[index - 1], true, false, false));
    }
    return plan;
  }

  private Step step(int number, int partner, boolean sends, boolean receives, boolean isResult) {
    long slot = CollectiveLayout.slot(number);
    return new Step(
        partner,
        waiter.window(partner),
        group.offset(partner) + slot,
        group.offset(rank) + slot,
        sends,
        receives,
        isResult);
  }
}
