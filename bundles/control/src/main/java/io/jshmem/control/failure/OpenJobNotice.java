package io.jshmem.control.failure;

import static java.util.Objects.requireNonNull;

import io.jshmem.runtime.util.Sections;
import io.jshmem.spi.Rendezvous;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * What a member of an open job across hosts adds to its {@link MemberNotice}.
 *
 * @param job tells jobs of one name apart
 * @param servedAt when it last had a majority, in milliseconds since 1970: 0 if never, and the
 *     highest long while it has one
 * @param members the listed host that each PE represents, or -1
 */
public record OpenJobNotice(String job, long servedAt, SortedMap<Integer, Integer> members) {
  /** Of two jobs of one name, the lower gives way. */
  public static final Comparator<OpenJobNotice> BY_RANK =
      Comparator.comparingLong(OpenJobNotice::servedAt).thenComparing(OpenJobNotice::job);

  private static final String JOB = "job";
  private static final String SERVED_AT = "served at";
  private static final String MEMBERS = "members";

  public static OpenJobNotice of(Map<String, String> info) {
    SortedMap<Integer, Integer> members = new TreeMap<>();
    Sections.section(MEMBERS, info)
        .forEach((pe, host) -> members.put(Integer.valueOf(pe), Integer.valueOf(host)));
    return new OpenJobNotice(
        requireNonNull(info.get(JOB)), Long.parseLong(info.get(SERVED_AT)), members);
  }

  /**
   * Returns the number for a PE that joins. If it represents a host, a member that did so before
   * has ended. Taking that one's number tells the job so, even if it has no majority without it.
   */
  public OptionalInt numberFor(int host, int size, Set<Integer> taken) {
    return IntStream.concat(
            members.keySet().stream()
                .mapToInt(pe -> pe)
                .filter(pe -> host >= 0 && members.getOrDefault(pe, -1) == host),
            IntStream.range(0, size).filter(pe -> !members.containsKey(pe) && !taken.contains(pe)))
        .findFirst();
  }

  Map<String, String> info() {
    Map<String, String> hosts = new HashMap<>();
    members.forEach((pe, host) -> hosts.put(pe.toString(), host.toString()));
    return Sections.join(
        Sections.nest(MEMBERS, hosts),
        Map.of(JOB, job, SERVED_AT, Long.toString(servedAt)),
        servedAt == Long.MAX_VALUE ? Map.of() : Map.of(Rendezvous.SEEKING, ""));
  }
}
