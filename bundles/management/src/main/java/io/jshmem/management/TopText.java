package io.jshmem.management;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.route.TrafficCounters;
import io.jshmem.runtime.util.Sizes;
import io.jshmem.runtime.wait.WaitEngine;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The output of {@code top} for people. */
final class TopText {
  private TopText() {}

  static String of(AdminMailbox.JobIdentity job, List<StatusReply> replies) {
    StringBuilder text = new StringBuilder();
    line(text, "Job %s (%s), %d PEs", TopJson.quote(job.name()), job.id(), replies.size());
    for (StatusReply reply : replies) {
      if (reply instanceof PeStatus status) {
        append(text, status);
      } else {
        line(text, "PE %d  %s", reply.pe(), reply.state());
      }
    }
    return text.toString();
  }

  private static void append(StringBuilder text, PeStatus status) {
    line(
        text,
        "PE %d  %s  pid %d  spml=%s  atomic=%s  swaps %d  failovers %d",
        status.pe(),
        status.state(),
        status.pid(),
        status.spml(),
        status.atomic(),
        status.swaps(),
        status.failovers());
    status.links().stream()
        .collect(Collectors.groupingBy(PeStatus.Link::transport, TreeMap::new, Collectors.toList()))
        .forEach(
            (transport, links) -> {
              TrafficCounters.Counts sum =
                  links.stream()
                      .map(PeStatus.Link::counts)
                      .reduce(TrafficCounters.Counts.ZERO, TrafficCounters.Counts::plus);
              line(
                  text,
                  "  %s to PE %s: %d puts of %s, %d gets of %s, %d atomics",
                  transport,
                  ranges(links),
                  sum.puts(),
                  Sizes.format(sum.bytesPut()),
                  sum.gets(),
                  Sizes.format(sum.bytesGot()),
                  sum.atomics());
            });
    for (WaitEngine.WaitInfo wait : status.waits()) {
      line(
          text,
          "  %s has waited %.1f s for %s",
          TopJson.quote(wait.thread()),
          wait.seconds(),
          wait.subject());
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation would be a dependency of the bundle.
  private static void line(StringBuilder text, String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  /** Returns the PEs as ranges, such as "0-3, 7". */
  private static String ranges(List<PeStatus.Link> links) {
    StringJoiner text = new StringJoiner(", ");
    for (int first = 0, last = 0; first < links.size(); first = ++last) {
      while (last + 1 < links.size() && links.get(last + 1).pe() == links.get(last).pe() + 1) {
        last++;
      }
      text.add(links.get(first).pe() + (last > first ? "-" + links.get(last).pe() : ""));
    }
    return text.toString();
  }
}
