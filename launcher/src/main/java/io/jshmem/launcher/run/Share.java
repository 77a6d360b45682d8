package io.jshmem.launcher.run;

import java.util.Map;

/**
 * The PEs that one launcher starts on its own host.
 *
 * @param neighbours how many PEs of the job run on this host, whoever starts them
 * @param environment the variables that they get besides the launcher's
 * @param firstInput the standard input of the first of them
 */
public record Share(
    int first,
    int count,
    int neighbours,
    Map<String, String> environment,
    ProcessBuilder.Redirect firstInput) {
  /** Returns PEs that get the launcher's own environment and input. */
  public static Share of(int first, int count, int neighbours) {
    return new Share(first, count, neighbours, Map.of(), ProcessBuilder.Redirect.INHERIT);
  }

  /** Leaves out the environment, which may hold the secret. */
  @Override
  public String toString() {
    return count + " PEs from " + first;
  }
}
