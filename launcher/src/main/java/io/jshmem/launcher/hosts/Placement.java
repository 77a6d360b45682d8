package io.jshmem.launcher.hosts;

import io.jshmem.internal.Values;
import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.LaunchSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The PEs of one entry of {@code --hosts}. The host is as ssh takes it. */
public record Placement(String host, int first, int count) {
  /** A host never starts with a hyphen, or ssh would take it for an option. */
  private static final Pattern ENTRY =
      Pattern.compile("(\\w[\\w.-]*@)?(?:\\[([\\p{XDigit}:.]+)\\]|(\\w[\\w.-]*))(?::(\\d{1,9}))?");

  /**
   * Numbers the PEs host by host, and leaves out a host that gets none. The list may be the text of
   * a file, with lines and comments.
   */
  public static List<Placement> parse(String list, Optional<Integer> pes) {
    List<MatchResult> entries =
        Arrays.stream(Values.bare(list).replaceAll("\\h*:\\h*", ":").split("[\\s\\h,\\uFEFF]+", -1))
            .filter(entry -> !entry.isEmpty())
            .map(Placement::match)
            .toList();
    long open = entries.stream().filter(entry -> entry.group(4) == null).count();
    long fixed =
        entries.stream()
            .flatMap(entry -> Stream.ofNullable(entry.group(4)))
            .mapToLong(Long::parseLong)
            .sum();
    long left = pes.map(total -> total - fixed).orElse(open);
    if (left < 0 || (open == 0 && left > 0)) {
      throw new LaunchException(
          "-n is " + (fixed + left) + ", but --hosts places " + fixed + " PEs; leave -n out");
    }

    List<Placement> placements = new ArrayList<>();
    int first = 0;
    for (MatchResult entry : entries) {
      String host =
          Objects.requireNonNullElse(entry.group(1), "")
              + Objects.requireNonNullElse(entry.group(2), entry.group(3));
      long count;
      if (entry.group(4) == null) {
        count = Math.ceilDiv(left, open--);
        left -= count;
      } else {
        count = Long.parseLong(entry.group(4));
      }
      if (count > LaunchSpec.MOST_PES_ON_A_HOST) {
        throw new LaunchException(
            "%s would get %s PEs, but a host takes at most %s"
                .formatted(host, count, LaunchSpec.MOST_PES_ON_A_HOST));
      }
      if (count > 0) {
        placements.add(new Placement(host, first, (int) count));
        first += (int) count;
      }
    }
    if (placements.isEmpty()) {
      throw new LaunchException("--hosts places no PE; write it as in node1,node2:4");
    }
    return placements;
  }

  private static MatchResult match(String entry) {
    Matcher matcher = ENTRY.matcher(entry);
    if (!matcher.matches()) {
      throw new LaunchException(
          "--hosts takes entries such as node1, me@node2:4 or [fd00::5]:4, not '" + entry + "'");
    }
    return matcher.toMatchResult();
  }
}
