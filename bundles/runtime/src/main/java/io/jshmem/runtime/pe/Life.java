package io.jshmem.runtime.pe;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One incarnation of a PE, as another knows it.
 *
 * @param incarnation 0 for the PEs that founded the job, and then counts the returns of all
 * @param birth the job's clock when it joined, in nanoseconds
 */
public record Life(int incarnation, long birth, boolean hasFailed) {
  public static Life parse(String text) {
    String[] fields = text.split(":", -1);
    return new Life(
        Integer.parseInt(fields[0]), Long.parseLong(fields[1]), Boolean.parseBoolean(fields[2]));
  }

  public static String text(List<Life> lives) {
    return lives.stream().map(life -> life.text()).collect(Collectors.joining(" "));
  }

  /** Reads what {@link #text(List)} has written. */
  public static List<Life> parseAll(String view) {
    return Arrays.stream(view.split(" ", -1)).map(Life::parse).toList();
  }

  /** Returns whether an incarnation of this PE is over. */
  public boolean outlived(int other) {
    return other < incarnation || (other == incarnation && hasFailed);
  }

  public boolean isLiving(int other) {
    return other == incarnation && !hasFailed;
  }

  public String text() {
    return incarnation + ":" + birth + ":" + hasFailed;
  }
}
