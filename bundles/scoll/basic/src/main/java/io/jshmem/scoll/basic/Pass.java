package io.jshmem.scoll.basic;

import io.jshmem.ShmemException;
import io.jshmem.spi.Combiner;
import io.jshmem.spi.Group;
import io.jshmem.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The exchange that begins every collective, and is the whole of a small one: recursive doubling,
 * in about log N steps. Since its pattern is the same whatever was called, members that disagree
 * still meet, and find that out from the call and count that each step carries.
 *
 * <p>Where the size is no power of two, the first members pair up: the even one gives its value to
 * the odd one, and gets the result back at the end. Values are always combined in the members'
 * order.
 */
final class Pass {
  /** Replaces the call once members are known to differ, and so spreads to all. */
  private static final long DISPUTED = Long.MIN_VALUE;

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
  private final Attendance attendance;
  private final Step[] steps;
  private @Nullable MemorySegment received;

  Pass(Group group, Attendance attendance) {
    this.group = group;
    this.rank = group.rank();
    this.attendance = attendance;
    this.own = attendance.window(rank);
    this.steps = plan().toArray(Step[]::new);
  }

  /**
   * Returns the values combined; with a combiner, also combines a small {@code vector} in place.
   */
  long run(
      long call,
      long count,
      long value,
      LongBinaryOperator operation,
      @Nullable Combiner combiner,
      MemorySegment vector) {
    long pass = attendance.enter(call);
    long half = TeamLayout.half(pass);
    long agreed = call;
    long result = value;
    for (Step step : steps) {
      if (step.sends) {
        long slot = step.theirSlot + half;
        if (combiner != null) {
          step.window.put(slot + TeamLayout.PAYLOAD, vector, 0, vector.byteSize());
        }
        send(step.window, slot, pass, agreed, count, result);
      }
      if (step.receives) {
        long slot = step.ownSlot + half;
        attendance.await(step.partner, slot + TeamLayout.STAMP, pass);
        if (own.load(slot + TeamLayout.CALL) != agreed
            || own.load(slot + TeamLayout.COUNT) != count) {
          agreed = DISPUTED;
          continue;
        }
        long theirs = own.load(slot + TeamLayout.VALUE);
        result =
            step.isResult
                ? theirs
                : step.partner < rank
                    ? operation.applyAsLong(theirs, result)
                    : operation.applyAsLong(result, theirs);
        if (combiner != null) {
          merge(step, slot + TeamLayout.PAYLOAD, combiner, vector);
        }
      }
    }
    if (agreed == DISPUTED) {
      throw findMismatch(call, count);
    }
    return result;
  }

  private static void send(Window to, long slot, long pass, long call, long count, long value) {
    to.store(slot + TeamLayout.CALL, call);
    to.store(slot + TeamLayout.COUNT, count);
    to.store(slot + TeamLayout.VALUE, value);
    to.publish(slot + TeamLayout.STAMP, pass);
    to.wake();
  }

  private void merge(Step step, long payload, Combiner combiner, MemorySegment vector) {
    if (step.isResult) {
      own.get(payload, vector, 0, vector.byteSize());
      return;
    }
    if (received == null) {
      received = MemorySegment.ofArray(new byte[(int) TeamLayout.PAYLOAD_BYTES]);
    }
    MemorySegment theirs = received.asSlice(0, vector.byteSize());
    own.get(payload, theirs, 0, theirs.byteSize());
    if (step.partner < rank) {
      combiner.combine(theirs, vector, vector);
    } else {
      combiner.combine(vector, theirs, vector);
    }
  }

  /** Every member knows of the dispute, so all can run further passes to learn the details. */
  private ShmemException findMismatch(long call, long count) {
    long firstCall = from(0, call);
    long firstCount = from(0, count);
    boolean differs = call != firstCall || count != firstCount;
    int other = (int) inquire(differs ? rank : Integer.MAX_VALUE, Math::min);
    return group.mismatch(other, from(other, call), from(other, count), 0, firstCall, firstCount);
  }

  private long from(int member, long value) {
    return inquire(member == rank ? value : 0, Long::sum);
  }

  private long inquire(long value, LongBinaryOperator operation) {
    return run(0, 0, value, operation, null, MemorySegment.NULL);
  }

  private List<Step> plan() {
    int doubling = Integer.highestOneBit(group.size());
    int paired = 2 * (group.size() - doubling);
    if (rank < paired && rank % 2 == 0) {
      return List.of(step(0, rank + 1, true, true, true));
    }
    List<Step> plan = new ArrayList<>();
    if (rank < paired) {
      plan.add(step(0, rank - 1, false, true, false));
    }
    int place = rank < paired ? rank / 2 : rank - paired / 2;
    for (int number = 1, distance = 1; distance < doubling; number++, distance *= 2) {
      int other = place ^ distance;
      plan.add(
          step(number, other < paired / 2 ? 2 * other + 1 : other + paired / 2, true, true, false));
    }
    if (rank < paired) {
      plan.add(step(0, rank - 1, true, false, false));
    }
    return plan;
  }

  private Step step(int number, int partner, boolean sends, boolean receives, boolean isResult) {
    long slot = TeamLayout.slot(number);
    return new Step(
        partner,
        attendance.window(partner),
        group.offset(partner) + slot,
        group.offset(rank) + slot,
        sends,
        receives,
        isResult);
  }
}
