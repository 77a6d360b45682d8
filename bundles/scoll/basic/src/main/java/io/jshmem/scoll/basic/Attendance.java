package io.jshmem.scoll.basic;

import io.jshmem.ShmemException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Group;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import io.jshmem.spi.Window;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Waits for words that other members write, and knows who is missing when that takes long. */
final class Attendance implements Wait {
  private final Group group;
  private final Waits waits;
  private final Window own;
  private final long base;

  private int breaker = -1;

  // Plain fields: another thread reads them only after this one has enlisted as a sleeper.
  private long entered;
  private long call;
  private boolean transferring;
  private int partner;
  private long offset;
  private long least;
  private int otherPartner;
  private long otherOffset;
  private long otherLeast;

  Attendance(Group group) {
    this.group = group;
    this.waits = group.pe().waits();
    this.own = window(group.rank());
    this.base = group.offset(group.rank());
  }

  Window window(int member) {
    return group.pe().window(group.worldPe(member));
  }

  /** Starts a pass, and returns its number. */
  long enter(long call) {
    if (breaker >= 0) {
      throw outOfStep();
    }
    this.call = call;
    own.store(base + TeamLayout.ENTERED, ++entered);
    return entered;
  }

  /** Tells the others that this member has given up half-way, so that they do not wait for it. */
  void breakOff() {
    if (breaker < 0) {
      breaker = group.rank();
      own.publish(base + TeamLayout.BROKEN, 1);
    }
  }

  private ShmemException outOfStep() {
    return new ShmemException(
        "PE "
            + group.worldPe(breaker)
            + " failed in the middle of a collective, so "
            + group.name()
            + " cannot be used any more");
  }

  /** Waits, in a pass, until one of this member's words has reached a value. */
  void await(int partner, long offset, long least) {
    this.transferring = false;
    this.partner = partner;
    this.offset = offset;
    this.least = least;
    waits.await(this, Deadline.NEVER);
  }

  /** Waits, in a transfer, until either of two words has reached its value. */
  void awaitEither(
      int partner, long offset, long least, int otherPartner, long otherOffset, long otherLeast) {
    this.transferring = true;
    this.partner = partner;
    this.offset = offset;
    this.least = least;
    this.otherPartner = otherPartner;
    this.otherOffset = otherOffset;
    this.otherLeast = otherLeast;
    waits.await(this, Deadline.NEVER);
  }

  @Override
  public boolean isOver() {
    return own.load(offset) >= least || (transferring && own.load(otherOffset) >= otherLeast);
  }

  @Override
  public String describe() {
    List<Integer> missing = missing().map(group::worldPe).boxed().toList();
    return group.describe(call)
        + (missing.isEmpty()
            ? "; all have arrived, but PE " + group.worldPe(partner) + " is behind"
            : "; missing: PE "
                + missing.stream().map(String::valueOf).collect(Collectors.joining(", PE ")));
  }

  @Override
  public void check() {
    group.requireIntact();
    requirePresent(partner, least);
    if (transferring) {
      requirePresent(otherPartner, otherLeast);
    }
    for (int member = 0; member < group.size(); member++) {
      if (window(member).load(group.offset(member) + TeamLayout.BROKEN) != 0 && !isOver()) {
        breaker = member;
        throw outOfStep();
      }
      if (group.pe().isGone(group.worldPe(member)) && isMissing(member)) {
        throw group.pe().gone(group.worldPe(member), group.describe(call));
      }
    }
  }

  private void requirePresent(int member, long awaited) {
    if (awaited != Long.MAX_VALUE && group.pe().isGone(group.worldPe(member))) {
      throw group.pe().gone(group.worldPe(member), group.describe(call));
    }
  }

  private IntStream missing() {
    return IntStream.range(0, group.size()).filter(this::isMissing);
  }

  private boolean isMissing(int member) {
    return window(member).load(group.offset(member) + TeamLayout.ENTERED) < entered;
  }
}
