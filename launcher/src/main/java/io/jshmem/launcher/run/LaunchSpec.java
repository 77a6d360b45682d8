package io.jshmem.launcher.run;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job as the command line describes it. */
public record LaunchSpec(
    int pes,
    boolean threads,
    String program,
    List<String> arguments,
    @Nullable String classPath,
    JvmOptions jvm,
    boolean tagOutput) {
  /** What the PEs' JVMs are started with: system properties, options for all, and those for one. */
  public record JvmOptions(
      Map<String, String> properties, List<String> common, List<PeJvmOption> perPe) {}

  /** Far more JVMs than a host can run well. It keeps a typing error from taking the host down. */
  public static final int MOST_PES_ON_A_HOST = 1024;

  /** Checks the value of -n for one host. */
  public static void requireRoomFor(int pes) {
    if (pes < 1 || pes > MOST_PES_ON_A_HOST) {
      throw new LaunchException(
          "-n takes a number from 1 to " + MOST_PES_ON_A_HOST + ", not " + pes);
    }
  }
}
