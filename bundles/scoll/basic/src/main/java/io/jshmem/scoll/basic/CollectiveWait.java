package io.jshmem.scoll.basic;

import io.jshmem.ShmemException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.Group;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.JobSizes;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Waits in a collective for words that other members write. If that takes long, it names the
 * members that have not arrived, and throws if one of them is gone.
 */
final class CollectiveWait implements Wait {
  private final Group group;
  private final Waits waits;
  private final Window own;
  private final long base;

  private int brokenBy = -1;

  // Plain fields: another thread reads them only after this one has registered as a waiter.
  private long entered;
  private long call;
  private boolean awaitsEither;
  private int partner;
  private long offset;
  private long atLeast;
  private int otherPartner;
  private long otherOffset;
  private long otherAtLeast;

  CollectiveWait(Group group) {
    this.group = group;
    this.waits = group.pe().waits();
    this.own = window(group.rank());
    this.base = group.offset(group.rank());
  }

  Window window(int member) {
    return group.pe().window(group.worldPe(member));
  }

  /** Starts a round of {@link RecursiveDoubling}, and returns its number. */
  long enter(long call) {
    if (brokenBy >= 0) {
      throw brokenError();
    }
    this.call = call;
    own.store(base + CollectiveLayout.ENTERED, ++entered);
    return entered;
  }

  /** Tells the others that this member has given up half-way, so that they do not wait for it. */
  void markBroken() {
    if (brokenBy < 0) {
      markBrokenBy(group.rank());
    }
  }

  private void markBrokenBy(int member) {
    brokenBy = member;
    own.publish(base + CollectiveLayout.BROKEN, member + 1L);
  }

  private ShmemException brokenError() {
    return new ShmemException(
        "PE %s failed in the middle of a collective, so %s cannot be used any more"
            .formatted(group.worldPe(brokenBy), group.name()));
  }

  /** Waits, in a round, until one of this member's words has reached a value. */
  void await(int partner, long offset, long atLeast) {
    this.awaitsEither = false;
    this.partner = partner;
    this.offset = offset;
    this.atLeast = atLeast;
    waits.await(this, Deadline.NEVER);
  }

  /** Waits, in a {@link ChunkedExchange}, until either of two words has reached its value. */
  void awaitEither(
      int partner,
      long offset,
      long atLeast,
      int otherPartner,
      long otherOffset,
      long otherAtLeast) {
    this.awaitsEither = true;
    this.partner = partner;
    this.offset = offset;
    this.atLeast = atLeast;
    this.otherPartner = otherPartner;
    this.otherOffset = otherOffset;
    this.otherAtLeast = otherAtLeast;
    waits.await(this, Deadline.NEVER);
  }

  @Override
  public boolean isOver() {
    return own.load(offset) >= atLeast || (awaitsEither && own.load(otherOffset) >= otherAtLeast);
  }

  @Override
  public String describe() {
    List<Integer> missing = missing().map(group::worldPe).boxed().toList();
    return group.describe(call)
        + (missing.isEmpty()
            ? (haveAllBeenAsked() ? "; all have arrived, but PE " : "; PE ")
                + group.worldPe(partner)
                + " is behind"
            : "; missing: PE "
                + missing.stream().map(String::valueOf).collect(Collectors.joining(", PE ")));
  }

  @Override
  public @Nullable Dependency dependency() {
    Dependency missing = Dependency.allOf(missing().map(group::worldPe));
    if (!missing.pes().isEmpty()) {
      return missing;
    }
    return awaitsEither || haveAllBeenAsked()
        ? null
        : Dependency.allOf(IntStream.of(group.worldPe(partner)));
  }

  @Override
  public void check() {
    group.requireIntact();
    requirePresent(partner, atLeast);
    if (awaitsEither) {
      requirePresent(otherPartner, otherAtLeast);
    }
    for (int member = 0; member < group.size(); member++) {
      long broken =
          mayAsk(member) ? window(member).load(group.offset(member) + CollectiveLayout.BROKEN) : 0;
      if (broken != 0 && !isOver()) {
        markBrokenBy((int) broken - 1);
        throw brokenError();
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
    return IntStream.range(0, group.size()).filter(this::mayAsk).filter(this::isMissing);
  }

  /** In a large team it opens no connection of its own. The partners ask theirs in turn. */
  private boolean mayAsk(int member) {
    return JobSizes.isSmall(group.size())
        || window(member).mapped() != null
        || member == partner
        || (awaitsEither && member == otherPartner);
  }

  private boolean haveAllBeenAsked() {
    return IntStream.range(0, group.size()).allMatch(this::mayAsk);
  }

  private boolean isMissing(int member) {
    return window(member).load(group.offset(member) + CollectiveLayout.ENTERED) < entered;
  }
}
