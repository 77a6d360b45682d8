package io.jshmem.runtime.failure;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;

/**
 * What a member says at the rendezvous, so that a PE which starts finds the running job. Nothing
 * else depends on it, and members never read it.
 */
public record MemberNotice(int pe, String address) {
  private static final String PE = "member";
  private static final String ADDRESS = "log";

  public static List<MemberNotice> among(List<Map<String, String>> cards) {
    return cards.stream()
        .filter(card -> card.containsKey(ADDRESS))
        .map(
            card ->
                new MemberNotice(Integer.parseInt(card.get(PE)), requireNonNull(card.get(ADDRESS))))
        .toList();
  }

  Map<String, String> card() {
    return Map.of(PE, Integer.toString(pe), ADDRESS, address);
  }
}
