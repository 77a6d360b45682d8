package io.jshmem.control.failure;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;

/**
 * What a member publishes at the rendezvous, so that a PE which starts finds the running job.
 * Nothing else depends on it, and members never read it.
 */
public record MemberNotice(int pe, String address) {
  private static final String PE = "member";
  private static final String ADDRESS = "log";

  public static List<MemberNotice> among(List<Map<String, String>> infos) {
    return infos.stream()
        .filter(info -> info.containsKey(ADDRESS))
        .map(
            info ->
                new MemberNotice(Integer.parseInt(info.get(PE)), requireNonNull(info.get(ADDRESS))))
        .toList();
  }

  Map<String, String> info() {
    return Map.of(PE, Integer.toString(pe), ADDRESS, address);
  }
}
