package io.jshmem.simulator;

import static io.jshmem.simulator.Property.RISING_TOKENS;

import java.util.ArrayList;
import java.util.List;

/**
 * The fencing tokens and ranges that programs were given. A token binds the later ones of its run,
 * and those of later runs for as long as the store on which its range was forced is kept.
 */
final class Tokens {
  /** A range, and how it was learnt. */
  record Range(long first, LogTree.Entry entry, Disk disk, int lossesOfDisk) {
    static Range of(long first, Node node) {
      return new Range(first, node.place(), node.pe().disk(), node.pe().disk().losses());
    }
  }

  private record Given(String name, long token, Range range, long time) {}

  private final World world;
  private final boolean hasStore;
  private final List<Given> given = new ArrayList<>();

  Tokens(World world, boolean hasStore) {
    this.world = world;
    this.hasStore = hasStore;
  }

  /** Checks that a token differs from all of its name, and is above those given before its call. */
  void check(String name, long token, Range range, long calledAt) {
    for (Given other : given) {
      if (other.name.equals(name) && binds(other.range, range)) {
        if (!other.range.entry.isOfSameRunAs(range.entry)) {
          world.reach(Situation.TOKEN_AFTER_RESTART);
        }
        RISING_TOKENS.check(
            other.time < calledAt ? token > other.token : token != other.token,
            "%s has the token %x after %x",
            name,
            token,
            other.token);
      }
    }
    given.add(new Given(name, token, range, world.now()));
  }

  private boolean binds(Range earlier, Range later) {
    return !earlier.entry.isDropped()
        && !later.entry.isDropped()
        && (earlier.entry.isOfSameRunAs(later.entry)
            || (hasStore && earlier.disk.losses() == earlier.lossesOfDisk));
  }
}
