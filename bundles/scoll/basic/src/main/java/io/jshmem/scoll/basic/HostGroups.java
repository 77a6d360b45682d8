package io.jshmem.scoll.basic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** A team's members, grouped by their hosts. Groups are in the order of their first members. */
final class HostGroups {
  private final int[][] groups;
  private final int[] groupOf;

  HostGroups(int size, IntUnaryOperator host) {
    Map<Integer, List<Integer>> byHost = new LinkedHashMap<>();
    for (int member = 0; member < size; member++) {
      byHost.computeIfAbsent(host.applyAsInt(member), _ -> new ArrayList<>()).add(member);
    }
    groups = new int[byHost.size()][];
    groupOf = new int[size];
    int number = 0;
    for (List<Integer> members : byHost.values()) {
      groups[number] = new int[members.size()];
      for (int i = 0; i < members.size(); i++) {
        groups[number][i] = members.get(i);
        groupOf[members.get(i)] = number;
      }
      number++;
    }
  }

  /** Returns a group for each member, which is how the flat algorithms see any team. */
  static HostGroups separate(int size) {
    return new HostGroups(size, IntUnaryOperator.identity());
  }

  int teamSize() {
    return groupOf.length;
  }

  int count() {
    return groups.length;
  }

  int groupOf(int member) {
    return groupOf[member];
  }

  /** Returns a group's members in their order. The caller must not change the array. */
  int[] members(int group) {
    return groups[group];
  }

  /** Returns each group's first member. */
  int[] leaders() {
    int[] leaders = new int[groups.length];
    Arrays.setAll(leaders, group -> groups[group][0]);
    return leaders;
  }

  /** Returns whether two levels gain anything: there are several hosts, and one has several PEs. */
  boolean hasTwoLevels() {
    return groups.length > 1 && groups.length < groupOf.length;
  }

  /** Returns whether each group is a run of consecutive members. */
  boolean areConsecutive() {
    return Arrays.stream(groups).allMatch(run -> run[run.length - 1] - run[0] == run.length - 1);
  }

  int largest() {
    return Arrays.stream(groups).mapToInt(members -> members.length).max().orElseThrow();
  }
}
