package io.jshmem.launcher.run;

import java.util.Map;

/**
 * The PEs that one launcher or agent starts on its own host.
 *
 * @param pesOnHost how many PEs of the job run on this host, whoever starts them
 * @param environment the variables that they get besides the launcher's
 * @param firstInput the standard input of the first of them
 */
public record HostAssignment(
    int first,
    int count,
    int pesOnHost,
    Map<String, String> environment,
    ProcessBuilder.Redirect firstInput) {
  /** Returns PEs that get the launcher's own environment and input. */
  public static HostAssignment of(int first, int count, int pesOnHost) {
    return new HostAssignment(first, count, pesOnHost, Map.of(), ProcessBuilder.Redirect.INHERIT);
  }

  /** Leaves out the environment, which may hold the secret. */
  @Override
  public String toString() {
    return count + " PEs from " + first;
  }
}
