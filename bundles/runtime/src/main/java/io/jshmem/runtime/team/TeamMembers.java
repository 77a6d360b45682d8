package io.jshmem.runtime.team;

import java.util.Arrays;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The PEs of a team or a context, in its order. Immutable. */
public final class TeamMembers {
  private final int[] worldPes;
  private final String name;

  /** Takes the members' PE numbers in the world team, and a name such as "the world team". */
  public TeamMembers(IntStream worldPes, String name) {
    this.worldPes = worldPes.toArray();
    this.name = name;
  }

  /** Returns members that are named after their PE numbers. */
  public static TeamMembers of(int[] worldPes) {
    String shown =
        Arrays.stream(worldPes)
            .limit(8)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(", "));
    return new TeamMembers(
        Arrays.stream(worldPes), "the team of PEs " + shown + (worldPes.length > 8 ? ", ..." : ""));
  }

  public int size() {
    return worldPes.length;
  }

  /** Returns a member's PE number in the world team, and throws if there is no such member. */
  public int worldPe(int member) {
    if (member < 0 || member >= worldPes.length) {
      throw noSuchMember(member);
    }
    return worldPes[member];
  }

  private IllegalArgumentException noSuchMember(int member) {
    return new IllegalArgumentException(
        "there is no PE " + member + " in " + name + ", whose PEs are 0 to " + (size() - 1));
  }

  public OptionalInt memberOf(int worldPe) {
    return IntStream.range(0, size()).filter(member -> worldPes[member] == worldPe).findFirst();
  }

  @Override
  public String toString() {
    return name;
  }
}
